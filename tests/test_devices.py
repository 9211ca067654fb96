"""Each choice of a back end, with a simulated GPU and simulated failures."""

import logging
import os
import sys

import pytest
import torch

from toolkit.core import ConfigError, Runtime, train
from toolkit.core._models import devices
from toolkit.plugins.generators.cc import ControlCode

NO_CUBLAS = "Library libcublas.so.12 is not found or cannot be loaded"
NO_KERNELS = "CUDA error: no kernel image is available for execution on the device"


def fail(message):
    if message:
        raise RuntimeError(message)


@pytest.fixture
def machine(monkeypatch, caplog):
    def with_gpu(*, torch_error=None, seen_by_ctranslate2=1):
        monkeypatch.setattr(devices, "ctranslate2_gpus", lambda: seen_by_ctranslate2)
        monkeypatch.setattr(devices, "may_have_gpu", lambda: True)
        monkeypatch.setattr(devices, "torch_sees", lambda kind: kind == "cuda")
        monkeypatch.setattr(devices, "multiply_on", lambda _: fail(torch_error))

    monkeypatch.setattr(devices, "failed_in_ctranslate2", {})
    monkeypatch.setattr(logging.getLogger("toolkit"), "propagate", True)
    for cached in (devices.torch_problem, devices.say_once):
        cached.cache_clear()
    yield with_gpu
    devices.torch_problem.cache_clear()


@pytest.mark.parametrize(
    ("gpu", "error", "chosen", "said"),
    [
        ({}, None, "cuda", ""),
        ({}, NO_CUBLAS, None, "cuda12"),
        ({"seen_by_ctranslate2": 0}, None, None, "built without CUDA"),
        ({"torch_error": NO_KERNELS}, None, "cuda", ""),
        ({"torch_error": NO_KERNELS}, NO_CUBLAS, "cpu", "Using the CPU"),
    ],
)
def test_auto_falls_back_in_order_and_says_so_once(machine, caplog, gpu, error, chosen, said):
    machine(**gpu)
    for _ in range(2):
        assert Runtime().in_ctranslate2(lambda settings: settings["device"], lambda _: fail(error)) == chosen
    assert sum(said in message for message in caplog.messages) == bool(said)


def test_a_card_that_torch_has_no_kernels_for(machine):
    machine(torch_error=NO_KERNELS)
    assert Runtime().torch_device().type == "cpu"
    with pytest.raises(ConfigError, match=r"so old a card.*--device cpu"):
        Runtime(device="cuda").in_ctranslate2(dict, lambda _: fail(NO_CUBLAS))


def test_emulated_bfloat16_is_not_used(machine, monkeypatch):
    machine()
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation)
    assert Runtime().fast_dtype() == torch.float32


def test_windows_may_load_two_openmp_runtimes(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(sys, "platform", "win32")
    devices.allow_two_openmp_runtimes()
    assert os.environ == {"KMP_DUPLICATE_LIB_OK": "TRUE"}


def test_training_goes_on_in_smaller_passes_when_memory_runs_out(tiny_bart, mup, tmp_path, monkeypatch):
    def run(name):
        options = {"generator.model": tiny_bart, "train.steps": 2, "train.batch_size": 8, "train.half_weights": False}
        options["train.precision"] = "float32"  # bfloat16 rounds each size of pass differently
        return train(extractor="lead", dataset="mup", data=mup, output=tmp_path / name, options=options).tensors()

    expected, losses, calls = run("roomy"), ControlCode.losses, []

    def cramped(plugin, items, request):
        calls.append(len(items))
        fail("CUDA out of memory" if len(calls) > 1 and len(items) > 1 else None)
        return losses(plugin, items, request)

    monkeypatch.setattr(ControlCode, "losses", cramped)
    torch.testing.assert_close(run("cramped"), expected, atol=1e-4, rtol=0)
    assert calls[:4] == [4, 4, 2, 1]


def test_doctor(cli):
    result = cli("doctor", "--device=cpu")
    assert result.code == 0 and "Summarizing would use CTranslate2 on cpu" in result.out and "torch: 2" in result.out
