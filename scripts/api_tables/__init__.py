"""The parts of scripts/compare-headers."""
