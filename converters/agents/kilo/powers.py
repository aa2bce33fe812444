"""What Kilo may do."""

from converters.agents.kilo.program import KILO
from converters.agents.opencode.powers import restraints

RESTRAINTS = restraints(KILO)
