#include "model/sample/kappa.h"

static const sp_setting *kappa_of(const sp_setting *root) {
    return sp_setting_find(sp_setting_find(root, "material"), "kappa");
}

bool sp_has_kappa(const sp_setting *root) {
    return kappa_of(root) && kappa_of(root)->number > 0;
}

static bool is_heated(const sp_schedule *schedule) {
    for (int k = 0; k < schedule->case_count; k++)
        if (schedule->cases[k].temperature > 0)
            return true;
    return false;
}

bool sp_kappa_check(const sp_setting *root, const sp_problem *problem, bool moves, sp_error *error) {
    if (!problem->grid.has_fourth)
        return true;
    if (problem->grid.two_sublattices)
        return sp_setting_fail(kappa_of(root), error,
                               "the model is one of a ferromagnet, and the cells have two sublattices; leave it out");
    if (sp_setting_find(root, "current"))
        return sp_setting_fail(kappa_of(root), error,
                               "the spin torques are defined for an m of unit length, which kappa lets shorten; leave "
                               "out kappa or the current");
    if (moves && is_heated(&problem->dynamics))
        return sp_setting_fail(
            kappa_of(root), error,
            "heat would excite the fourth component, which is no degree of freedom of a real magnet; "
            "leave out kappa, or run the dynamics at a temperature of 0");
    return true;
}

double sp_kind_kappa(const sp_hamiltonian *h, const sp_kind *kind) {
    for (int64_t s = kind->first_stencil; s < kind->first_stencil + kind->stencil_count; s++)
        if (h->stencils[s].term == SP_STENCIL_kappa)
            return h->stencils[s].K[0];
    return 0;
}

bool sp_kappa_check_kinds(const sp_hamiltonian *h, sp_error *error) {
    for (const sp_kind *kind = h->kinds; kind < h->kinds + h->kind_count; kind++)
        if (kind->moment > 0 && (h->components == 4 ? !(sp_kind_kappa(h, kind) > 0) : sp_kind_kappa(h, kind) != 0))
            return sp_fail(error, SPINPASS_BAD_INPUT,
                           "kappa is above 0 in only a part of the magnet; give it in the top-level material, and keep "
                           "it above 0 in every region, layer, map and grain");
    return true;
}
