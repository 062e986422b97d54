"""Every word that the listener reads, in English. `pairfit.languages` holds the translations."""

from enum import Enum, unique

from pairfit.languages import N_


@unique
class Prompt(Enum):
    """A clinic's own wording is stored under these names, so they never change."""

    PAIR_INSTRUCTIONS = N_(
        "You will hear two sounds, one after the other. Listen to both, then answer. "
        "There is no right or wrong answer."
    )
    WORD_INSTRUCTIONS = N_("You will hear one word at a time. Say it aloud. Guess if unsure.")
    DIGIT_INSTRUCTIONS = N_(
        "You will hear three digits in noise. Type them, then press OK. Guess if unsure."
    )
    ABOUT_TOO_LOUD = N_("If a sound is ever uncomfortable, press Too loud. It stops at once.")
    PRACTISED = N_("That was the practice. From now on, the two sounds may be much more alike.")
    PREFERENCE = N_("Which one do you prefer?")
    CLARITY = N_("Which one is clearer?")
    COMFORT = N_("Which one is more comfortable?")
    LISTEN_TO_BOTH = N_("Listen to both.")
    LISTEN = N_("Listen.")
    SAY_THE_WORD = N_("Say the last word that you heard.")
    TYPE_THE_DIGITS = N_("Type the three digits. Guess if unsure.")
    PRACTICE = N_("Practice")
    TAKEN = N_("Your answer was taken.")
    HEAR_BOTH_FIRST = N_("Not yet. Please hear both sounds to the end.")
    HEAR_IT_FIRST = N_("Not yet. Please listen to the end.")
    WAIT = N_("Please wait. We will start soon.")
    PAUSED = N_("Paused. Please wait.")
    BREAK = N_("Time for a rest.")
    FINISHED = N_("This part is finished. Thank you.")
    WHICH_EAR = N_("Tell the clinician in which ear you hear this.")
    DISCOMFORT = N_("If this is uncomfortable, press Too loud.")
    HOW_IT_SOUNDS = N_("Listen, and tell the clinician how it sounds.")

    SOUND_1 = N_("Sound 1")
    SOUND_2 = N_("Sound 2")
    PLAYING = N_("Playing")
    HEAR_AGAIN = N_("Hear again")
    HEAR_BOTH = N_("Hear both again")
    CHOOSE_1 = N_("I choose 1")
    CHOOSE_2 = N_("I choose 2")
    NO_PREFERENCE = N_("No preference")
    NO_DIFFERENCE = N_("No difference")
    TOO_LOUD = N_("Too loud")
    PRACTISE = N_("Practise first")
    PRACTISE_AGAIN = N_("Practise again")
    READY = N_("I’m ready")
    CONTINUE = N_("Continue")
    DELETE = N_("Delete")
    OK = N_("OK")
    ENTER_KEY = N_("Enter")
    PROGRESS = N_("Progress")
    DIGITS_TYPED = N_("Digits typed")
    WINDOW_TITLE = N_("pairfit listener")
