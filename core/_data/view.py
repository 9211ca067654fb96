"""What a registry says of a view."""

import pydantic


class View(pydantic.BaseModel):
    """How a view is shown, and the `generator` that writes it in every pipeline whose own generator cannot.

    A `listed` view is shown as a list, each line with its place in the paper. `silence` is shown if it is empty.
    With `column`, a table of several papers shows its first line under that name.
    """

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True)

    heading: str = ""
    listed: bool = False
    silence: str = "Nothing was found."
    column: str = ""
    generator: str | None = None
