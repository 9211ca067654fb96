"""The built-in plugins. They register through the same hook as any outside package."""

import functools
import json
from pathlib import Path

from toolkit.core import PluginSpec, hookimpl

# kind -> (name, module:class within the kind's folder, description)
_BUILT_IN = {
    "extractor": [
        ("gat", "gat:Gat", "Graph-attention ranker over the whole paper, with a score for each view"),
        ("classifier", "classifier:Classifier", "Hayashi et al.'s contribution-sentence classifier"),
        ("roles", "roles:Roles", "What each sentence is for: background, earlier work, aim, method, result and so on"),
        ("sections", "sections:Sections", "The sentences of chosen sections, such as abstract and introduction"),
        ("gats", "gats:Gats", "Akkasi's graph-attention ranker, with a graph for each discourse facet"),
        ("lead", "lead:Lead", "The first sentences of the body"),
        ("abstract", "abstract:Abstract", "The abstract, whole or from its first 'we'"),
        ("meaning", "meaning:Meaning", "The opening sentences that are closest in meaning to the view's name"),
        ("entailment", "entailment:Entailing", "The sentences that entail the view's name, by the guard's model"),
        ("lexrank", "lexrank:LexRank", "The sentences most central by TF-IDF similarity"),
    ],
    "generator": [
        ("cc", "cc:ControlCode", "One sequence-to-sequence model, steered by the view's name"),
        ("mh", "mh:MultiHead", "One sequence-to-sequence model with a last decoder layer for each view"),
        ("bart", "bart:Bart", "A plain sequence-to-sequence model: one text for every view"),
        ("pretrained", "pretrained:Pretrained", "Any Hugging Face encoder-decoder, with no training"),
        ("section-wise", "section_wise:SectionWise", "Summarize each part of a paper apart, and join the results"),
        ("led", "led:Led", "A long-document encoder-decoder; with two_step, it first picks the sentences to attend to"),
        ("topic-led", "topic_led:TopicLed", "The same with a neural topic model that gates the encoder's states"),
        ("consensus", "consensus:Consensus", "Reword and pick the sentences that reviewers are expected to agree with"),
        ("llm", "llm:Llm", "A chat model, local or on a server that you name, with a prompt for each view"),
        ("findings", "quoting.findings:Findings", "Quote the main results with their numbers"),
        ("limitations", "quoting.limitations:Limitations", "Quote the limitations that the authors admit"),
        ("prior-work", "quoting.prior_work:PriorWork", "Name the works that the paper builds on or compares with"),
        ("tldr", "quoting.tldr:Tldr", "Trim the one sentence that best says what was found"),
        ("extractive", "extractive:Extractive", "The best sentences themselves, in paper order"),
    ],
    "refiner": [
        ("guard", "guard:Guard", "Replace sentences that the paper does not back"),
        ("verdicts", "verdicts:Verdicts", "Judge each sentence: supported, contradicted or not found"),
        ("evidence", "evidence:EvidenceFinder", "Link each sentence to its sources in the paper"),
        ("whole-sentences", "mending:WholeSentences", "Drop an unfinished last sentence"),
        ("no-repeats", "mending:NoRepeats", "Drop sentences that say again what an earlier one said"),
        ("third-person", "mending:ThirdPerson", "Rewrite 'we' as 'the authors'"),
        ("impersonal", "mending:Impersonal", "Keep the authors' own work out of a view"),
        ("apart", "mending:Apart", "Leave each of the paper's sentences to one view"),
        ("once", "mending:Once", "Drop sentences that another view has said"),
        ("quote", "mending:Quote", "Give the paper's own words where the model wrote nothing fit"),
        (
            "perspectives",
            "perspectives:Perspectives",
            "Steer further summaries to the method, the results or the problem",
        ),
    ],
    "objective": [
        ("cross-entropy", "cross_entropy:CrossEntropy", "Likelihood of the reference"),
        ("informativeness", "informativeness:Informativeness", "Hayashi et al.'s: say what citing sentences do not"),
    ],
    "metric": [
        ("rouge", "rouge:Rouge", "ROUGE F1 and recall, by MuP's official rule"),
        ("bertscore", "bertscore:BertScore", "Token similarity in a BERT's embeddings"),
        ("faithfulness", "faithfulness:Faithfulness", "Share of sentences that the paper entails, by an NLI model"),
        ("parts", "parts:Parts", "Whether the contribution holds the finding, and the context only background"),
        ("closest-rouge", "closest_rouge:ClosestRouge", "ROUGE against the closest reference, by SciTLDR's rule"),
        ("findings", "findings:Findings", "Share of the abstract's key numbers that the findings have"),
        ("limitations", "limitations:Limitations", "Share of the quoted limitations that people marked"),
        ("prior-work", "prior_work:PriorWork", "Share of the named works that are cited where we say"),
        ("purity", "purity:Purity", "Each view's match with its own reference, less that with the other's"),
        ("disentanglement", "disentanglement:Disentanglement", "How little the two views overlap"),
        ("perspectives", "perspectives:Perspectives", "Each reference against the closest of several summaries"),
    ],
    "reader": [
        ("pdf", "pdf:Pdf", "PDF with a text layer, in one or more columns"),
        ("jats", "jats:Jats", "JATS XML, as from PubMed Central and publishers"),
        ("tei", "tei:Tei", "TEI XML from GROBID"),
        ("latex", "latex:Latex", "A LaTeX file, folder or arXiv archive"),
        ("html", "html:Html", "An article's page, as a browser saves it"),
        ("docx", "docx:Docx", "Word"),
        ("bibtex", "library.bibtex:Bibtex", "A BibTeX library, with its attachments"),
        ("ris", "library.ris:Ris", "An RIS library, with its attachments"),
        ("csl", "library.csl:Csl", "A CSL-JSON library"),
        ("zotero", "library.zotero:Zotero", "Zotero's CSV, with its attachments"),
        ("text", "text:Text", "Plain text"),
        ("markdown", "markdown:Markdown", "Markdown, also from Nougat and Docling"),
        ("science-parse", "science_parse:ScienceParse", "Science Parse JSON"),
        ("mup", "mup:Mup", "MuP JSON Lines, official or flat"),
        ("csv", "csv:Csv", "A table with a paper in each row, such as MuP's"),
        ("s2orc", "s2orc:S2orc", "S2ORC 20190928 and 20200705, and CORD-19"),
        ("semantic-scholar", "semantic_scholar:SemanticScholar", "The Semantic Scholar API's s2orc and s2orc_v2"),
        ("toolkit", "toolkit:Toolkit", "What `toolkit read` and `toolkit build` write"),
    ],
    "dataset": [
        ("mup", "mup:Mup", "Papers with reviewers' summaries, in any of MuP's layouts"),
        ("s2orc", "examples:S2orc", "Examples from `toolkit build s2orc`"),
        ("examples", "examples:Examples", "Examples from any builder"),
        ("jsonl", "jsonl:Jsonl", "Any JSON Lines of texts and summaries, with mapped columns"),
        ("table", "table:Table", "The same from Parquet, CSV, JSON Lines or a Hugging Face folder"),
        ("contribution-lines", "contribution_lines:ContributionLines", "Papers with their contributing lines marked"),
        ("roles", "roles:Roles", "Sentences with roles: CSAbstruct, ACLSum, limitation sentences or built examples"),
        ("findings", "findings:Findings", "Built examples, with their abstracts' results as the reference"),
        ("limitations", "limitations:Limitations", "Papers with their limitations marked"),
        ("citations", "citations:Citations", "PDFs beside their JATS, or SciCite's citing sentences"),
        ("tldr", "tldr:Tldr", "SciTLDR, or built examples with an impact statement"),
        ("labels", "labels:Labels", "Sentences labelled as contribution or context"),
    ],
    "builder": [
        ("s2orc", "s2orc:S2orc", "Contribution and context examples, with citing sentences, from S2ORC's shards"),
        ("mup", "mup:Mup", "A data set like MuP's, from OpenReview's reviews and their papers"),
        ("jats", "jats:Jats", "Contribution and context examples from JATS articles of any field"),
        ("abstracts", "abstracts:Abstracts", "Add contribution and context references to any data set with abstracts"),
    ],
}


@hookimpl
def toolkit_plugins() -> list[PluginSpec]:
    return [
        PluginSpec(
            kind, name, f"{__name__}.{kind}s.{target}", description, options=_option_names().get(f"{kind} {name}")
        )
        for kind, entries in _BUILT_IN.items()
        for name, target, description in entries
    ]


@functools.cache
def _option_names() -> dict[str, tuple[str, ...]]:
    """`make generated` writes the file. Without it, a listing would import every plugin, and torch with them."""
    listed = json.loads(Path(__file__).with_name("options.json").read_bytes())
    return {plugin: tuple(names.split()) for plugin, names in listed.items()}
