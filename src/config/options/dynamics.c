// The keys of dynamics and of spin torques.
#include "config/options/sections.h"

static const sp_range duration_range = {1e-21, 1e30}, spin_part = {-1e3, 1e3};

// clang-format off
#define TIME(name, ...) {name, SP_OPTION_REAL, .dimension = SP_TIME, __VA_ARGS__}
#define PULSE_SHAPE \
    TIME("start", .fallback = "0", .range = &sp_range_not_negative, .help = "when it begins to rise"), \
    TIME("duration", .range = &duration_range, .help = "from then until it begins to fall; without it, it stays on"), \
    TIME("rise", .fallback = "0", .range = &sp_range_not_negative, .help = "how long it takes to rise, and to fall"), \
    TIME("period", .range = &duration_range, .help = "the time after which it repeats"), \
    {"count", SP_OPTION_INTEGER, .range = &sp_range_cell_count, .help = "how often it comes; without it, every period"}, \
    {"frequency", SP_OPTION_REAL, .dimension = SP_FREQUENCY, .fallback = "0", .range = &sp_range_not_negative, \
     .help = "it is multiplied by cos(2 pi frequency t + phase), with t from its start"}, \
    {"phase", SP_OPTION_REAL, .dimension = SP_ANGLE, .fallback = "0", .help = "that phase"}

static const sp_section field_pulse = {"Pulse of field", NULL, OPTIONS(
    {"field", SP_OPTION_REAL, .vector = true, .dimension = SP_FIELD, .required = true, .help = "what it adds to the field"},
    PULSE_SHAPE)};

static const sp_section current_pulse = {"Pulse of current", NULL, OPTIONS(
    {"scale", SP_OPTION_REAL, .fallback = "1", .help = "its height, as a multiple of J"},
    PULSE_SHAPE)};

#define ORDER_PARAMETER \
    {"direction", SP_OPTION_DIRECTION, .vector = true, .fallback = "(0, 0, 1)", .help = "that direction"}, \
    {"staggered", SP_OPTION_BOOLEAN, \
     .help = "follow the Neel vector; by default, if the sublattices of `initial` oppose each other"}

static const sp_section passage = {"Passage", NULL, OPTIONS(
    {"below", SP_OPTION_REAL, .required = true, .range = &(const sp_range){-1, 1},
     .help = "a replica has passed once its mean m, or its Neel vector, along `direction` is below this"},
    ORDER_PARAMETER)};

static const sp_section error_rate = {"Error rate", NULL, OPTIONS(
    {"above", SP_OPTION_REAL, .range = &(const sp_range){-1, 1},
     .help = "it is an error if the mean m, or the Neel vector, along `direction` is above this"},
    {"below", SP_OPTION_REAL, .range = &(const sp_range){-1, 1}, .help = "or if it is below this"},
    ORDER_PARAMETER)};

const sp_section sp_dynamics_section = {"Dynamics", NULL, OPTIONS(
    TIME("duration", .required = true, .range = &duration_range, .help = "the time to follow"),
    {"relax_first", SP_OPTION_BOOLEAN, .fallback = "false", .help = "relax `initial` in the top level's `field`, without current"},
    {"field", SP_OPTION_REAL, .vector = true, .several = true, .dimension = SP_FIELD,
     .help = "replaces the top level's `field` after that; a case for each"},
    {"pulses", SP_OPTION_LIST, .section = &field_pulse, .help = "fields that add to it"},
    {"current_scale", SP_OPTION_REAL, .several = true, .fallback = "1", .help = "multiplies every current; a case for each"},
    {"temperature", SP_OPTION_REAL, .several = true, .dimension = SP_TEMPERATURE, .fallback = "0",
     .range = &sp_range_not_negative, .help = "of the thermal field; a case for each"},
    {"seed", SP_OPTION_INTEGER, .several = true, .fallback = "0", .range = &sp_range_counter,
     .help = "the same seed gives the same thermal field; a case for each"},
    {"repeats", SP_OPTION_INTEGER, .fallback = "1", .range = &(const sp_range){1, 1e6},
     .help = "the replicas of each case, each with its own thermal field"},
    {"passage", SP_OPTION_GROUP, .section = &passage, .help = "stop each replica at a threshold, and report the times"},
    {"error_rate", SP_OPTION_GROUP, .section = &error_rate, .help = "find how likely an error is at each time, however rare"},
    {"rows", SP_OPTION_INTEGER, .fallback = "500", .range = &(const sp_range){1, 1e7},
     .help = "the table's rows for each case, at even times after the first"},
    {"snapshots", SP_OPTION_INTEGER, .fallback = "50", .range = &(const sp_range){0, 9999},
     .help = "the saved states for each case, likewise"},
    {"tolerance", SP_OPTION_REAL, .dimension = SP_ANGLE, .fallback = "1e-6", .range = &(const sp_range){1e-14, 1e-2},
     .help = "the largest error of any spin in one adaptive step"},
    TIME("time_step", .range = &duration_range, .help = "a fixed step; without it, the solver chooses"))};

#define PULSES \
    {"pulses", SP_OPTION_LIST, .section = &current_pulse, .help = "when the current flows; without them, always"}
#define DENSITY(...) {"J", SP_OPTION_REAL, .dimension = SP_CURRENT_DENSITY, __VA_ARGS__}
#define CONTACT \
    {"within", SP_OPTION_GROUP, .section = &sp_shape_section, .help = "where the torque acts; without it, everywhere"}, \
    {"thickness", SP_OPTION_REAL, .dimension = SP_LENGTH, .range = &sp_range_length, \
     .help = "over which the spins are shared; without it, that of the magnet there"}, \
    PULSES

static const sp_section drift_region = {"Region of a current", &sp_shape_section, OPTIONS(
    DENSITY(.vector = true, .help = "the current density here"),
    {"polarization", SP_OPTION_REAL, .range = &spin_part, .help = "its spin polarisation here"},
    {"xi", SP_OPTION_REAL, .range = &spin_part, .help = "its non-adiabaticity here"})};

static const sp_section drift_map = {"Map of a current", NULL, OPTIONS(
    {"constant", SP_OPTION_CHOICE, .required = true, .choices = WORDS("J", "polarization", "xi"),
     .help = "what the file gives"},
    {"path", SP_OPTION_FILE, .required = true, .help = "an OVF file, of vectors for J and otherwise of scalars"},
    RESAMPLE(.help = "stretch a file with other node counts over the sample"),
    {"scale", SP_OPTION_REAL, .help = "what a value of 1 stands for, in SI; without it, the file's unit"})};

static const sp_section zhang_li = {"Zhang-Li torque", NULL, OPTIONS(
    DENSITY(.vector = true, .fallback = "(0, 0, 0)", .help = "the current density; textures move against it"),
    {"polarization", SP_OPTION_REAL, .fallback = "1", .range = &spin_part, .help = "its spin polarisation"},
    {"xi", SP_OPTION_REAL, .fallback = "0", .range = &spin_part, .help = "its non-adiabaticity"},
    {"maps", SP_OPTION_LIST, .section = &drift_map, .help = "those of the three that files give cell by cell"},
    {"regions", SP_OPTION_LIST, .section = &drift_region, .help = "parts where they differ; later ones win"},
    PULSES)};

static const sp_section slonczewski = {"Slonczewski torque", NULL, OPTIONS(
    DENSITY(.required = true, .help = "the current density through the layer; a positive one turns m towards p"),
    {"p", SP_OPTION_DIRECTION, .vector = true, .required = true, .help = "the fixed layer's direction"},
    {"polarization", SP_OPTION_REAL, .fallback = "1", .range = &spin_part, .help = "the spin polarisation"},
    {"lambda", SP_OPTION_REAL, .fallback = "1", .range = &(const sp_range){1e-2, 1e2}, .help = "the asymmetry; 1 is none"},
    {"epsilon_prime", SP_OPTION_REAL, .fallback = "0", .range = &spin_part, .help = "the field-like part"},
    CONTACT)};

static const sp_section spin_orbit = {"Spin-orbit torque", NULL, OPTIONS(
    DENSITY(.vector = true, .required = true, .help = "the current density in the heavy metal"),
    {"damping_like", SP_OPTION_REAL, .required = true, .range = &spin_part,
     .help = "the spin Hall angle; a positive one turns m towards p"},
    {"field_like", SP_OPTION_REAL, .fallback = "0", .range = &spin_part, .help = "the same for a field along p"},
    {"p", SP_OPTION_DIRECTION, .vector = true, .help = "the spins' direction; without it, that of z x J. With it, only the size of J counts"},
    CONTACT)};

const sp_section sp_current_section = {"Current", NULL, OPTIONS(
    {"zhang_li", SP_OPTION_GROUP, .section = &zhang_li, .help = "a current that flows through a texture"},
    {"slonczewski", SP_OPTION_GROUP, .section = &slonczewski, .help = "a current from a fixed layer"},
    {"spin_orbit", SP_OPTION_GROUP, .section = &spin_orbit, .help = "a current in a neighbouring heavy metal"})};
// clang-format on
