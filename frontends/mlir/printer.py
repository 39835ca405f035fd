"""Printing of a live module as text in the syntax of an LLVM version, or as bytecode."""

import io
from typing import Any, BinaryIO

from eggfold.engine.errors import OptionError
from eggfold.frontends.mlir.bindings import get_bindings
from eggfold.frontends.mlir.bytecode import get_llvm_version
from eggfold.frontends.mlir.versions.detection import Version
from eggfold.frontends.mlir.versions.op_translation import OpTranslator
from eggfold.frontends.mlir.versions.text_translation import TranslatingStream

_BUFFER_SIZE = 1 << 20


def needs_translation(context: Any, version: Version) -> bool:
    """Return whether output for `version` must be translated. Bindings before LLVM 24 cannot translate."""
    bindings_version = get_llvm_version(get_bindings(context))
    if bindings_version < 24 and version not in (None, bindings_version):
        raise OptionError(
            f"error: the MLIR bindings are LLVM {bindings_version}, and cannot write LLVM {version}"
        )
    return bindings_version >= 24 and version != 24


class TextPrinter:
    """Prints a valid module, which it leaves unchanged. Any error is raised before anything is written."""

    def __init__(
        self,
        module: Any,
        version: Version,
        name: str,
        generic: bool = False,
        debuginfo: bool = False,
        local_scope: bool = False,
    ) -> None:
        self._module, self._op = module, module.operation
        self._flags = {
            "print_generic_op_form": generic,
            "enable_debug_info": debuginfo,
            "use_local_scope": local_scope,
        }
        self._is_translated = needs_translation(module.context, version)
        self._version = version if self._is_translated else 24
        translator = OpTranslator(module.context, self._version, generic)
        if ops := translator.find_ops(self._op):
            self._is_translated = True
            if diagnostic := translator.find_inexpressible_op(ops):
                raise diagnostic.to_input_error(name, "--mlir-version 24 writes it")
            copy = self._op.clone(False).operation
            self._op = translator.translate_ops(copy, translator.find_ops(copy))

    def write_text(self, file: BinaryIO) -> None:
        if not self._is_translated:
            self._op.print(file=file, binary=True, assume_verified=True, **self._flags)
            return
        stream = TranslatingStream(file, self._version)
        with io.BufferedWriter(stream, _BUFFER_SIZE) as buffered:
            self._op.print(file=buffered, binary=True, assume_verified=True, **self._flags)
        stream.flush_pending()


def print_module(
    module: Any,
    version: Version = None,
    name: str = "<input>",
    generic: bool = False,
    debuginfo: bool = False,
) -> str:
    buffer = io.BytesIO()
    TextPrinter(module, version, name, generic, debuginfo).write_text(buffer)
    return buffer.getvalue().decode()


def check_bytecode_version(ir: Any, version: Version) -> None:
    """Raise `OptionError` if `version` is set and is not that of `ir`: bytecode cannot be translated."""
    bindings_version = get_llvm_version(ir)
    if version not in (None, bindings_version):
        raise OptionError(
            f"error: the MLIR bindings write only the bytecode of LLVM {bindings_version}; "
            f"write text, and convert it with `mlir-opt-{version} --emit-bytecode`"
        )


def write_bytecode(module: Any) -> bytes:
    buffer = io.BytesIO()
    module.operation.write_bytecode(buffer)
    return buffer.getvalue()
