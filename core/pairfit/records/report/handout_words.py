"""Every word of the client's handout, in English. `pairfit.languages` holds the translations."""

from enum import Enum, unique

from pairfit.languages import N_


@unique
class Words(Enum):
    TITLE = N_("Your hearing aid settings")
    DATE = N_("{day} {month} {year}")
    MONTHS = N_(
        "January February March April May June July August September October November December"
    )
    SIMULATED = N_("This is an example. A simulated listener gave the answers.")

    WHAT_WE_DID = N_("What we did")
    COMPARED = N_("You listened to sounds with different settings, and compared them.")
    NOT_COMPARED = N_("You have not compared any settings yet.")
    STARTED = N_("We began with a starting setting for your hearing.")

    ADVICE = N_("What we advise")
    PROGRAM = N_("A program is a setting for one kind of listening.")
    A_PROGRAM = N_("Program: {name}")
    CHANGE = N_("Use a new setting.")
    KEEP = N_("Keep the starting setting.")
    SMALL_CHANGES = N_("The changes are small. You may not notice them.")
    CONFIRMED = N_("You chose it more often in a check, without knowing which setting was playing.")
    LIKELY = N_("Your answers point to it, but this has not been confirmed.")
    FROM_ANSWERS = N_("It is based on your answers.")
    NONE_BETTER = N_("No other setting was shown to suit you better.")
    BY_HAND = N_("Your clinician chose this setting.")
    TURNED_DOWN = N_("It was turned down, because you found a sound too loud.")
    LESS_AUDIBLE = N_(
        "Some speech may be harder to hear with it. If so, tell us. We can adjust it."
    )
    OTHER_PROGRAMS = N_("Ask us about your other programs.")

    WHAT_TO_EXPECT = N_("What to expect")
    WE_SET_IT = N_("Your clinician puts the new setting into your hearing aid.")
    STRANGE_AT_FIRST = N_("A new setting can sound strange at first.")
    NO_PROMISE = N_("We cannot promise that you will understand speech better.")
    DAILY_LIFE = N_("Daily life sounds different from the clinic. Tell us where listening is hard.")
    LEVELS_UNKNOWN = N_("Your hearing aid may sound louder or softer than the test did.")

    UNCOMFORTABLE = N_("If it is uncomfortable")
    TAKE_IT_OUT = N_("Turn your hearing aid down, or take it out.")
    NEVER_HURTS = N_("Never put up with a sound that hurts.")
    CONTACT_US = N_("Then contact us. The setting can be changed.")
    CHECK_LOUDNESS = N_("You found a sound too loud. Ask us to check how loud your aid can get.")

    CONTACT = N_("Whom to contact")
    YOUR_CLINIC = N_("The clinic that gave you this page.")
    MADE_WITH = N_("Made with pairfit, a research tool. It has not been tested in clinical trials.")
    TRANSLATED = N_("A computer translated this page. Ask us if anything is unclear.")

    IN_BABBLE = N_("Speech in a crowd (babble)")
    IN_QUIET = N_("Speech in quiet")
    IN_TRAFFIC = N_("Speech in traffic")
    IN_A_RESTAURANT = N_("Speech in a restaurant")
    MUSIC = N_("Music")

    A_CHANGE = N_("{sounds}: {changes}")
    AND_NEXT = N_(", ")
    RIGHT_EAR = N_("right ear")
    LEFT_EAR = N_("left ear")
    ALL_SOUNDS = N_("All sounds")
    SOFT = N_("Soft sounds")
    AVERAGE = N_("Medium sounds")
    LOUD = N_("Loud sounds")
    SOFT_AND_AVERAGE = N_("Soft and medium sounds")
    SOFT_AND_LOUD = N_("Soft and loud sounds")
    AVERAGE_AND_LOUD = N_("Medium and loud sounds")
    LESS_VOLUME = N_("less volume")
    MORE_VOLUME = N_("more volume")
    LESS_BASS = N_("less bass (low tones)")
    MORE_BASS = N_("more bass (low tones)")
    LESS_MIDDLE = N_("weaker middle tones")
    MORE_MIDDLE = N_("stronger middle tones")
    LESS_TREBLE = N_("less treble (high tones)")
    MORE_TREBLE = N_("more treble (high tones)")


PROGRAMS = {
    "Speech in babble": Words.IN_BABBLE,
    "Speech in quiet": Words.IN_QUIET,
    "Speech in traffic": Words.IN_TRAFFIC,
    "Speech in a restaurant": Words.IN_A_RESTAURANT,
    "Music": Words.MUSIC,
}
"""By pairfit's own names. A name that the clinic typed is printed as it is."""

SOUNDS: dict[tuple[str, ...], Words] = {
    ("soft", "average", "loud"): Words.ALL_SOUNDS,
    ("soft",): Words.SOFT,
    ("average",): Words.AVERAGE,
    ("loud",): Words.LOUD,
    ("soft", "average"): Words.SOFT_AND_AVERAGE,
    ("soft", "loud"): Words.SOFT_AND_LOUD,
    ("average", "loud"): Words.AVERAGE_AND_LOUD,
}

CHANGES = {
    ("less", "volume"): Words.LESS_VOLUME,
    ("more", "volume"): Words.MORE_VOLUME,
    ("less", "bass"): Words.LESS_BASS,
    ("more", "bass"): Words.MORE_BASS,
    ("less", "middle"): Words.LESS_MIDDLE,
    ("more", "middle"): Words.MORE_MIDDLE,
    ("less", "treble"): Words.LESS_TREBLE,
    ("more", "treble"): Words.MORE_TREBLE,
}

ONE_EAR: dict[tuple[str, ...], Words] = {("right",): Words.RIGHT_EAR, ("left",): Words.LEFT_EAR}
