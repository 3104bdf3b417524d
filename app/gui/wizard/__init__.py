"""The alignment wizard."""

from duotrack.gui.wizard.dialog import AlignmentWizard
from duotrack.gui.wizard.frame_bar import WizardFrames

__all__ = ["AlignmentWizard", "WizardFrames"]
