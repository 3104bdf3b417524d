"""The alignment wizard."""

from app.gui.wizard.dialog import AlignmentWizard
from app.gui.wizard.frame_bar import WizardFrames

__all__ = ["AlignmentWizard", "WizardFrames"]
