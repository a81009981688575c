"""Take the agent apart: run its tools, be its model, pause it, break it."""

from ui.teaching import by_hand, experiments
from ui.teaching.parts import draw_header

VIEWS = {
    "Try a tool": by_hand.draw_tools,
    "Play the model": by_hand.draw_play,
    "Step mode": experiments.draw_step_mode,
    "Faults": experiments.draw_faults,
}

VIEWS[draw_header("Lab", list(VIEWS), "lab-view")]()
