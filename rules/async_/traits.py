"""The traits of async. The default bindings lack the dialect."""

from eggfold.engine import Regions, declare
from eggfold.rules.dialects import async_
from eggfold.rules.generic.attributes import FUNCTION_ATTRIBUTES, declare_attributes

TRAITS = [declare(async_.func, regions=Regions.ISOLATED)]

ATTRIBUTES = declare_attributes(async_, {"func": FUNCTION_ATTRIBUTES})
