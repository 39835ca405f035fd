"""Inference of traits from MLIR's interfaces, for registered ops whose effect no rule file declares."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from eggfold.engine.ir.attributes import find_blobs
from eggfold.engine.ir.heads import Head
from eggfold.engine.ir.traits import Effect, Regions, Traits
from eggfold.frontends.mlir.bindings import get_bindings, to_list
from eggfold.frontends.mlir.conversion.attributes import AttributeConverter
from eggfold.frontends.mlir.registry import OpRegistry
from eggfold.frontends.mlir.scratch import ScratchRegion

_UNIQUE_READ: dict[str, Any] = {"effect": Effect.READ, "unique": lambda head: True}


class TraitInference:
    """Enables value numbering and dead-code elimination as in MLIR's `-cse`. It is called once per head."""

    def __init__(self, context: Any, attributes: AttributeConverter, registry: OpRegistry) -> None:
        self._ir, self._context = get_bindings(context), context
        self._attributes, self._registry = attributes, registry
        self._validity: dict[Head, bool] = {}

    def __call__(self, head: Head, op: Any) -> Traits[Head]:
        """Return the traits of `head`. `op` is a live op with this head, or None if a rule created it."""
        if not self._registry.has_op(head.name):
            return head.traits
        properties = (*head.traits.properties, *self._registry.list_native_properties(head.name))
        inferred = self._infer_from_head(head) if op is None else self._infer_from_op(op)
        if head.traits.regions is not Regions.UNKNOWN:
            inferred.pop("regions", None)
        return replace(head.traits, properties=properties, **inferred)

    def verify_head(self, head: Head) -> bool:
        """Return whether a regionless op with `head` verifies or, if unregistered, matches its traits."""
        if not self._registry.has_op(head.name):
            return head.traits.operands is None or tuple(head.traits.operands) == head.operand_types
        if head not in self._validity:
            with self._create_valid_op(head) as op:
                self._validity[head] = op is not None
        return self._validity[head]

    def _infer_from_head(self, head: Head) -> dict[str, Any]:
        with self._create_valid_op(head) as op:  # An interface may crash on an invalid op.
            return {} if op is None else self._infer_from_op(op)

    @contextmanager
    def _create_valid_op(self, head: Head) -> Iterator[Any]:
        """Yield a temporary op that has this head, or None if it cannot be created or does not verify."""
        if any(find_blobs(head.attrs.values())):  # The data may belong to another context.
            yield None
            return
        scratch, write_type = ScratchRegion(self._ir, self._context), self._attributes.types.write_type
        try:
            op = self._ir.Operation.create(
                head.name,
                results=[write_type(type) for type in head.result_types],
                operands=[scratch.create_value(write_type(type)) for type in head.operand_types],
                attributes={
                    name: self._attributes.write_attribute(value) for name, value in head.attrs.items()
                },
                loc=self._ir.Location.unknown(self._context),
                ip=self._ir.InsertionPoint(scratch.block),
            ).operation
            op.verify()
        except self._ir.MLIRError, ValueError:
            op = None
        try:
            yield op
        finally:
            scratch.erase_all()

    def _infer_from_op(self, op: Any) -> dict[str, Any]:
        if self._has_trait(op, "IsTerminatorTrait"):
            return self._infer_from_terminator(op)
        if len(op.regions) and self._has_trait(op, "IsIsolatedFromAboveTrait"):
            return {"regions": Regions.ISOLATED}
        if "sym_name" in op.attributes or not (len(op.results) or len(op.operands) or len(op.regions)):
            return {}  # A symbol is referenced by name, and a declaration matters by its presence alone.
        effects = self._list_effects(op)
        if len(op.regions):
            # Without this trait, the op's effects may depend on its regions, which are not part of the head.
            is_nested = self._has_trait(op, "RecursiveMemoryEffectsTrait") and not effects
            return {"effect": Effect.NESTED} if is_nested else {}
        if effects is None:
            return {}
        results, kinds = to_list(op.results), self._ir.MemoryEffect
        read_count = sum(instance.effect == kinds.Read for instance in effects)
        allocation_count = sum(
            instance.effect == kinds.Allocate and instance.value is not None and instance.value in results
            for instance in effects
        )
        if read_count + allocation_count < len(effects):
            return {}
        if read_count:  # No operand has this index, so the op may read any buffer.
            return (_UNIQUE_READ if allocation_count else {"effect": Effect.READ}) | {
                "buffer": len(op.operands)
            }
        return {"effect": Effect.FRESH if allocation_count else Effect.PURE}

    def _infer_from_terminator(self, op: Any) -> dict[str, Any]:
        if len(op.regions) or self._list_effects(op) != []:
            return {}
        parent = op.parent
        is_nested = parent is not None and self._infer_from_op(parent).get("effect") is Effect.NESTED
        return {"effect": Effect.YIELD if is_nested and not len(op.successors) else Effect.STAY}

    def _has_trait(self, op: Any, name: str) -> bool:
        """Return whether `op` has the trait `name`. Not every copy of the bindings exposes every trait."""
        return hasattr(self._ir, name) and bool(op.has_trait(getattr(self._ir, name)))

    def _list_effects(self, op: Any) -> list[Any] | None:
        """Return None if the op does not implement the interface, or the bindings cannot query it."""
        interface = getattr(self._ir, "MemoryEffectsOpInterface", None)
        if not hasattr(interface, "get_effects"):
            return None
        try:
            return list(interface(op, op.context).get_effects())  # type: ignore[misc]
        except ValueError:
            return None
