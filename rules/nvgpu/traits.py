"""The traits of nvgpu that MLIR's interfaces do not provide."""

from eggfold.rules.dialects import nvgpu
from eggfold.rules.generic.attributes import declare_attributes

ATTRIBUTES = declare_attributes(nvgpu, {"device_async_copy": "bypassL1 dstElements"})
