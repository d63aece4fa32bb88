// Why there is no lifetime, or what the user can do for a better one.
#include "solve/rate/rate.h"

typedef struct {
    char text[160];
} phrase;

static phrase fault_of(const sp_landscape *landscape, int p) {
    static const char *const faults[] = {[SP_REASON_HIGHER_ORDER] = "is not of first order",
                                         [SP_REASON_UNSTABLE_END] = "is not stable",
                                         [SP_REASON_FLAT_MODE] = "has flat modes that could not be integrated",
                                         [SP_REASON_NO_SADDLE] = "could not be refined",
                                         [SP_REASON_MODES] = "has modes that did not converge"};
    const sp_harmonic_point *point = &landscape->points[p];
    phrase said;
    snprintf(said.text, sizeof said.text, "%s at image %d of mechanism %d%s %s",
             point->is_saddle ? "saddle" : "minimum", point->image, landscape->originals[point->path],
             landscape->originals[point->path] == point->path ? "" : " in reverse", faults[point->fault]);
    return said;
}

sp_reason sp_rate_fault(const sp_landscape *landscape, char *explanation, size_t size) {
    const sp_retention retention = sp_retention_of(landscape, SP_FORWARD, landscape->options.temperature, NULL);
    if (isfinite(retention.log_lifetime))
        return SP_REASON_NONE;
    const int suspects[] = {retention.minimum, retention.saddle, sp_highest_point(landscape)};
    for (int k = 0; k < 3; k++)
        if (suspects[k] >= 0 && landscape->points[suspects[k]].fault) {
            snprintf(explanation, size, "The %s, so there is no rate.", fault_of(landscape, suspects[k]).text);
            return landscape->points[suspects[k]].fault;
        }
    snprintf(explanation, size,
             landscape->damped ? "The growth rate at the saddle did not converge, so there is no rate."
                               : "Neither theory has a rate for this path; the warnings say why.");
    return SP_REASON_NO_CROSSING;
}

static bool has_some_damping(const sp_hamiltonian *h) {
    bool some = false;
    for (const sp_kind *kind = h->kinds; kind < h->kinds + h->kind_count; kind++)
        some = some || (sp_kind_can_move(kind) && kind->alpha > 0);
    return some;
}

static void advise_on_retention(const sp_landscape *landscape, sp_direction direction, sp_warnings *warnings) {
    const sp_retention r = sp_retention_of(landscape, direction, landscape->options.temperature, NULL);
    if (!isfinite(r.log_lifetime))
        return;
    const char *end = direction == SP_FORWARD ? "initial" : "final";
    const double height = sp_barrier_in_kT(landscape, r.minimum, r.saddle, landscape->options.temperature),
                 error = sp_prefactor_error(landscape, r.minimum, r.saddle);
    if (height < 5)
        sp_warn(warnings,
                "the barrier that holds `%s` is only %.2g kT, and the theory needs at least 5; measure that lifetime "
                "with `spinpass dynamics` and a `passage`",
                end, height);
    else if (r.free_barrier_kT < SP_RIPPLE_KT)
        sp_warn(warnings,
                "entropy leaves only %.1f kT of the %.2g kT that hold `%s`, so the theory's lifetime is too short; "
                "measure it with `spinpass dynamics` and a `passage`",
                r.free_barrier_kT, height, end);
    if (direction == SP_FORWARD && error > 1.5 * landscape->options.target_error)
        sp_warn(warnings, "%d probes left a statistical error of %.2g, which is more than was asked for",
                landscape->probes, error);
    if (direction == SP_FORWARD && !landscape->points[r.saddle].resolved)
        sp_warn(warnings, "the saddle that decides the lifetime is as small as a cell, so the lifetime is the mesh's; "
                          "use smaller cells, or a lattice");
}

void sp_rate_advise(const sp_problem *problem, const sp_landscape *landscape, sp_warnings *warnings) {
    const sp_retention r = sp_retention_of(landscape, SP_FORWARD, landscape->options.temperature, NULL);
    if (!landscape->damped && has_some_damping(&problem->hamiltonian))
        sp_warn(warnings, "only part of the sample has an alpha, so Langer's rate is left out; give material.alpha");
    else if (!landscape->damped && !isfinite(r.log_lifetime) && !landscape->points[sp_highest_point(landscape)].fault)
        sp_warn(warnings, "precession runs along the ridge and never crosses it, so transition-state theory has no "
                          "rate; give material.alpha for Langer's");
    for (int p = 0; p < landscape->count && isfinite(r.log_lifetime); p++)
        if (landscape->points[p].fault)
            sp_warn(warnings, "the %s, so only its energy counts", fault_of(landscape, p).text);
    advise_on_retention(landscape, SP_FORWARD, warnings);
    advise_on_retention(landscape, SP_BACKWARD, warnings);
}
