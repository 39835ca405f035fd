"""Lowering many programs with mlir-opt, and running them with mlir-runner, in one process each."""

import os
import re
import subprocess
from pathlib import Path

from eggfold.testing.mlir_runner import LOWERING_PIPELINE, RunError
from tests.fuzz.edits import create_op, list_nested_ops
from tests.fuzz.text import ir, parse_module

EXTRA_PASSES = (
    "func.func(tosa-to-linalg-named,tosa-to-linalg)",
    "tosa-to-arith",
    "tosa-to-tensor",
    f"transform-preload-library{{transform-library-paths={Path(__file__).parent / 'lowering.txt'}}}",
    "transform-interpreter",
    "expand-realloc",
    "convert-elementwise-to-linalg",
    "linalg-generalize-named-ops",
    "func.func(shape-to-shape-lowering)",
    "convert-shape-to-std",
    "convert-complex-to-standard",
    "convert-math-to-llvm{approximate-log1p=false}",
    "convert-math-to-funcs",
    "convert-math-to-libm",
)
"""Passes for the less common ops, which run before `LOWERING_PIPELINE`."""

_SIGNATURE_FILTER = "dialect-filter=func "
_PIPELINE_REPLACEMENTS = {
    # MLIR's analysis of which tensors to copy is wrong across blocks, so the second bufferization pass, which
    # copies them all, handles all but the signatures. A single pass that does both reads invalid memory.
    "{allow-unknown-ops": "{" + _SIGNATURE_FILTER + "allow-unknown-ops",
    # Without rollback, mlir-opt aborts on a fold that it cannot legalize.
    "allow-pattern-rollback=false ": "",
    "convert-linalg-to-loops": "convert-linalg-to-loops,func.func(lower-vector-multi-reduction)",
    "convert-scf-to-cf": "scf-forall-to-for,convert-scf-to-cf",
    # By default, the bounds of a mask are truncated to 32 bits.
    "convert-vector-to-llvm": "convert-vector-to-llvm{force-32bit-vector-indices=false}",
}
_PASSES = re.sub(
    "|".join(map(re.escape, _PIPELINE_REPLACEMENTS)),
    lambda old: _PIPELINE_REPLACEMENTS[old[0]],
    ",".join(LOWERING_PIPELINE),
)
_SPLIT_MARKER = "// -----\n"
_NOT_LOWERED = re.compile(r'(?m)^ *(?:%\S+ = )?"?(?!llvm\.)[a-z_]+\.[a-z_]')
_END_SENTINEL = "123454321"


def lower_directly(runner, texts):
    """Return each program in the LLVM dialect, or None. This is fast, but MLIR folds as it lowers."""
    return _lower_programs(runner, texts, f"convert-complex-to-standard,{_PASSES}")


def lower_without_folds(runner, texts):
    """Like `lower_directly`, but support more ops and prevent MLIR's folds, some of which are unsound."""
    # arith-expand loses the sign of a zero in a maximum or a minimum.
    passes = ",".join([*EXTRA_PASSES, _PASSES.replace("arith-expand", "convert-arith-to-llvm")])
    return _lower_programs(runner, [_make_operands_opaque(text) for text in texts], passes)


def _make_operands_opaque(text):
    """Pass the operands in `text` through identity functions, so that no op can match a defining op."""
    module, names = parse_module(text), {}
    for op in list_nested_ops(module.operation):
        keeps_operands = op.parent.name.startswith(("linalg.", "vector.mask", "scf.forall.in_parallel"))
        if keeps_operands or op.name in ("func.call", "func.return", "vector.print"):
            continue
        for i, value in enumerate(op.operands):
            type = str(value.type)
            # A call cannot replace a shape, a function, or an index operand of an affine op.
            if not (type.startswith(("!", "(")) or (type == "index" and op.name.startswith("affine."))):
                name = names.setdefault(type, f"same_{len(names)}")
                callee = {"callee": ir.FlatSymbolRefAttr.get(name, op.context)}
                op.operands[i] = create_op("func.call", op, [value], [value.type], attributes=callee).result
    identities = (
        f"func.func private @{name}(%x: {t}) -> {t} {{ return %x : {t} }}\n" for t, name in names.items()
    )
    body = module.operation.get_asm(use_local_scope=True, assume_verified=True).rstrip().removesuffix("}")
    return f"{body}{''.join(identities)}}}\n"


def _lower_programs(runner, texts, passes):
    lowered = {}
    # MLIR cannot copy an unranked tensor, so for those its analysis must prove that no copy is needed.
    for is_ranked, pipeline in ((True, passes), (False, passes.replace(_SIGNATURE_FILTER, ""))):
        group = [text for text in texts if ("tensor<*" not in text) == is_ranked]
        # Between two of the passes, the body of a named linalg op does not verify.
        chunks = _run_mlir_opt(
            runner, group, "--verify-each=false", f"--pass-pipeline=builtin.module({pipeline})"
        )
        lowered |= {
            text: chunk for text, chunk in zip(group, chunks, strict=True) if not _NOT_LOWERED.search(chunk)
        }
    return [lowered.get(text) or None for text in texts]


def verify_programs(runner, texts):
    return [bool(chunk) for chunk in _run_mlir_opt(runner, texts)]


def _run_mlir_opt(runner, texts, *flags):
    """Return the output of mlir-opt for each of `texts`: empty if it rejects the text, crashes or hangs."""
    if not texts:
        return []
    command = [runner.mlir_opt, "--split-input-file", "--mlir-disable-threading", "--mlir-print-local-scope"]
    stdin, environment = (
        f"\n{_SPLIT_MARKER}".join(texts).encode(),
        os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"},
    )
    try:
        completed = subprocess.run(
            [*command, *flags], input=stdin, capture_output=True, timeout=runner.timeout, env=environment
        )
        output, has_exited = completed.stdout, completed.returncode >= 0
    except subprocess.TimeoutExpired as timeout_error:
        output, has_exited = timeout_error.stdout or b"", False
    chunks = [chunk.strip() for chunk in output.decode(errors="replace").split(_SPLIT_MARKER)]
    if has_exited:
        assert len(chunks) == len(texts), completed.stderr
        return chunks
    if len(texts) == 1:
        return [""]
    # A crash truncates the output, so the first program without output may not be the cause.
    crash_index = len(chunks) - 1
    return (
        chunks[:crash_index]
        + _run_mlir_opt(runner, [texts[crash_index]], *flags)
        + _run_mlir_opt(runner, texts[crash_index + 1 :], *flags)
    )


def run_programs(runner, lowered, level):
    """Return the lines that each of `lowered` prints, or None if it crashes. Bisection isolates a crash."""
    if not lowered:
        return []
    try:
        text = "".join(f"{line}\n" for line in runner.execute(_link_programs(lowered), level))
        chunks = text.replace("-nan", "nan").split(f"{_END_SENTINEL}\n")[:-1]
        if len(chunks) == len(lowered):
            return [chunk.splitlines() for chunk in chunks]
    except RunError:
        pass
    half = len(lowered) // 2
    return (
        run_programs(runner, lowered[:half], level) + run_programs(runner, lowered[half:], level)
        if half
        else [None]
    )


def _link_programs(lowered):
    """Return one module whose `@main` calls the `@main` of each program in `lowered`."""
    external = {"printI64": "llvm.func @printI64(i64)", "printNewline": "llvm.func @printNewline()"}
    declaration = re.compile(r"(?m)^  llvm\.func (?:\w+ )*@(\w+)\(.*(?<!\{)\n")
    bodies, calls = [], []
    for i, text in enumerate(lowered):
        body = text[text.index("\n") + 1 : text.rindex("}")]
        external |= {match[1]: match[0] for match in declaration.finditer(body)}
        body = declaration.sub("", body)
        bodies.append(_prefix_symbols(body, f"p{i}_", external))
        calls += [f"@p{i}_main() : ()", "@printI64(%end) : (i64)", "@printNewline() : ()"]
    main = ["llvm.func @main() {", f"%end = llvm.mlir.constant({_END_SENTINEL} : i64) : i64"]
    main += [*(f"llvm.call {call} -> ()" for call in calls), "llvm.return", "}"]
    return "\n".join([*external.values(), *bodies, *main])


def _prefix_symbols(text, prefix, external_names):
    return re.sub(
        r"@([\w$.]+)", lambda name: name[0] if name[1] in external_names else f"@{prefix}{name[1]}", text
    )
