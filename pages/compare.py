"""Ask one question under two set-ups, side by side."""

from ui.teaching.compare import CONTRASTS, draw_comparison
from ui.teaching.parts import draw_header

draw_comparison(draw_header("Compare", CONTRASTS, "contrast"))
