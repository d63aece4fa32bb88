#include "conformance.h"

#include "direct_energy.h"

// log_m(x). Taking x - m keeps the digits of a small angle.
static sp_spin logarithm(sp_spin m, sp_spin x) {
    const sp_spin way = across(m, sp_spin_mix(1, x, -1, m));
    return times(atan2(sqrt(sp_spin_dot(way, way)), sp_spin_dot(m, x)), sp_spin_unit(way));
}

// (previous, m, next): wide angles, a tiny angle and none, and mixtures.
static const operand *neighbour(const test_rig *rig, int job, int place) {
    static const int triples[4][3] = {{1, 0, 2}, {4, 0, 3}, {3, 0, 1}, {4, 0, 4}};
    return &rig->state[triples[job % 4][place]];
}

static sp_separation host_tangent(test_rig *rig, int job) {
    sp_separation separation = {0};
    for (int64_t site = 0; site < rig->sites; site++) {
        const double root = rig_root(rig, site);
        sp_spin arcs[2];
        for (int side = 0; side < 2; side++) {
            arcs[side] = logarithm(rig_at(rig, neighbour(rig, job, 1)->host, site),
                                   rig_at(rig, neighbour(rig, job, 2 * side)->host, site));
            const double squared = sp_spin_dot(arcs[side], arcs[side]);
            separation.distance_squared[side] += root * root * squared;
            separation.max_angle_squared[side] = fmax(separation.max_angle_squared[side], squared);
        }
        rig_set(rig, rig->expected, site,
                sp_spin_mix(root * coefficient(job, 1), arcs[1], -root * coefficient(job, 0), arcs[0]));
    }
    return separation;
}

// For sums of squares. An angle below 1e-15 counts as none.
static void expect_relative(test_rig *rig, const char *what, double got, double expected) {
    rig_expect_number(rig, what, got, expected, rig->tolerance * fabs(expected) + 1e-30 * rig->sites);
}

void check_tangent(test_rig *rig) {
    sp_tangent_job jobs[MOST_JOBS] = {0};
    sp_separation results[MOST_JOBS] = {0};
    for (int j = 0; j < rig->jobs; j++)
        jobs[j] = (sp_tangent_job){neighbour(rig, j, 0)->device,
                                   neighbour(rig, j, 1)->device,
                                   neighbour(rig, j, 2)->device,
                                   j % 5 == 4 ? NULL : rig_poison(rig, j),
                                   coefficient(j, 0),
                                   coefficient(j, 1)};
    rig->operations->tangent(rig->device, jobs, rig->jobs, NULL);
    rig->operations->tangent(rig->device, jobs, rig->jobs, results);
    rig_wait(rig);
    for (int j = 0; j < rig->jobs; j++) {
        const sp_separation expected = host_tangent(rig, j);
        if (jobs[j].out)
            rig_expect_field(rig, "the tangent", jobs[j].out, rig->tolerance);
        for (int side = 0; side < 2; side++) {
            expect_relative(rig, "a distance", results[j].distance_squared[side], expected.distance_squared[side]);
            expect_relative(rig, "an angle", results[j].max_angle_squared[side], expected.max_angle_squared[side]);
        }
    }
}

void check_interpolate(test_rig *rig) {
    static const double fractions[] = {0.3, 0.5, 0.85, 0.6, 0, 1, 0.01};
    sp_interpolate_job jobs[MOST_JOBS] = {0};
    for (int j = 0; j < rig->jobs; j++)
        jobs[j] = (sp_interpolate_job){rig_poison(rig, j), rig->state[0].device, rig->state[1 + j % 4].device,
                                       fractions[j % 7]};
    rig->operations->interpolate(rig->device, jobs, rig->jobs);
    for (int j = 0; j < rig->jobs; j++) {
        for (int64_t site = 0; site < rig->sites; site++) {
            const sp_spin a = rig_at(rig, rig->state[0].host, site);
            const sp_spin arc = logarithm(a, rig_at(rig, rig->state[1 + j % 4].host, site));
            const double angle = jobs[j].fraction * sqrt(sp_spin_dot(arc, arc));
            rig_set(rig, rig->expected, site, sp_spin_mix(cos(angle), a, sin(angle), sp_spin_unit(arc)));
        }
        rig_expect_field(rig, "the interpolation", jobs[j].out, rig->tolerance);
    }
}

static const operand *term(const test_rig *rig, int job, int k) {
    return &rig->tangent[(job + k) % RIG_TANGENTS];
}

static sp_spin host_sum(const test_rig *rig, int job, int terms, int64_t site) {
    sp_spin sum = {0};
    for (int k = 0; k < terms; k++)
        sum = sp_spin_mix(1, sum, coefficient(job, k), rig_at(rig, term(rig, job, k)->host, site));
    return sum;
}

void check_move(test_rig *rig) {
    sp_move_job jobs[MOST_JOBS] = {0};
    for (int j = 0; j < rig->jobs; j++) {
        const bool in_place = j % 3 == 1;
        void *out = in_place ? rig_put(rig, j, rig->state[0].host) : rig_poison(rig, j);
        jobs[j] = (sp_move_job){out,
                                in_place ? out : rig->state[0].device,
                                {term(rig, j, 0)->device, j % 2 ? term(rig, j, 1)->device : NULL},
                                {coefficient(j, 0), coefficient(j, 1)}};
    }
    rig->operations->move(rig->device, jobs, rig->jobs);
    for (int j = 0; j < rig->jobs; j++) {
        for (int64_t site = 0; site < rig->sites; site++)
            rig_set(rig, rig->expected, site,
                    sp_spin_unit(sp_spin_mix(1, rig_at(rig, rig->state[0].host, site), rig_inverse_root(rig, site),
                                             host_sum(rig, j, 1 + j % 2, site))));
        rig_expect_field(rig, "the moved state", jobs[j].out, rig->tolerance);
    }
}

static int terms_of(int job) {
    return SP_SUM_TERMS - job % SP_SUM_TERMS;
}

static sp_sum_job sum_job(test_rig *rig, int j) {
    sp_sum_job job = {.out = j % 5 == 4 ? NULL : rig_poison(rig, j), .onto = j % 2 ? rig->state[1].device : NULL};
    for (int k = 0; k < terms_of(j); k++) {
        job.in[k] = term(rig, j, k)->device;
        job.weight[k] = coefficient(j, k);
    }
    const int last = terms_of(j) - 1;
    if (j % 3 == 1)
        job.in[last] = job.out = rig_put(rig, j, term(rig, j, last)->host);
    return job;
}

void check_sum(test_rig *rig) {
    sp_sum_job jobs[MOST_JOBS] = {0};
    sp_norm results[MOST_JOBS] = {0};
    for (int j = 0; j < rig->jobs; j++)
        jobs[j] = sum_job(rig, j);
    rig->operations->sum(rig->device, jobs, rig->jobs, results);
    rig_wait(rig);
    for (int j = 0; j < rig->jobs; j++) {
        double largest = 0;
        for (int64_t site = 0; site < rig->sites; site++) {
            sp_spin sum = host_sum(rig, j, terms_of(j), site);
            sum = jobs[j].onto ? across(rig_at(rig, rig->state[1].host, site), sum) : sum;
            rig_set(rig, rig->expected, site, sum);
            largest = fmax(largest, sp_spin_dot(sum, sum) * pow(rig_inverse_root(rig, site), 2));
        }
        if (jobs[j].out)
            rig_expect_field(rig, "the sum", jobs[j].out, rig->tolerance);
        expect_relative(rig, "the norm", results[j].squared, rig_dot(rig, rig->expected, rig->expected));
        expect_relative(rig, "the largest site", results[j].max_site_squared, largest);
    }
}

static sp_spin exchange_operator(const test_rig *rig, const double *u, int64_t site) {
    const sp_hamiltonian *h = &rig->problem.hamiltonian;
    const sp_kind *kind = &h->kinds[h->kind_of[site]];
    sp_spin sum = {0};
    for (int64_t l = kind->first_link; l < kind->first_link + kind->link_count; l++)
        sum = sp_spin_mix(1, sum, h->links[l].J / kind->moment,
                          sp_spin_mix(1, rig_at(rig, u, site), -1, rig_at(rig, u, site + h->links[l].offset)));
    if (kind->moment > 0)
        sum.n += 2 * stencil_at(h, site, SP_STENCIL_kappa).K[0] / kind->moment * rig_at(rig, u, site).n;
    return sum;
}

static sp_spin host_sweep(const test_rig *rig, const sp_chebyshev_job *job, int j, int64_t site) {
    const double *current = job->current ? term(rig, j, 0)->host : rig->work, root = rig_root(rig, site);
    sp_spin u = sp_spin_mix(job->source ? job->of_source : 0, rig_at(rig, rig->work, site), job->of_current,
                            rig_at(rig, current, site));
    u = sp_spin_mix(1, u, -job->of_exchange, exchange_operator(rig, current, site));
    const sp_hamiltonian *h = &rig->problem.hamiltonian;
    const sp_kind *kind = &h->kinds[h->kind_of[site]];
    for (const sp_link *link = h->links + kind->first_link; link < h->links + kind->first_link + kind->link_count;
         link++)
        u = sp_spin_mix(1, u, job->of_exchange * job->diagonal_shift * fmin(link->J, 0) / kind->moment,
                        rig_at(rig, current, site));
    return job->onto ? times(root, across(rig_at(rig, rig->state[0].host, site), u)) : times(root > 0, u);
}

void check_sweep(test_rig *rig) {
    sp_chebyshev_job jobs[MOST_JOBS] = {0};
    for (int j = 0; j < rig->jobs; j++) {
        jobs[j] = (sp_chebyshev_job){rig_poison(rig, j),
                                     j % 4 == 3 ? NULL : term(rig, j, 0)->device,
                                     j % 4 == 1 ? NULL : term(rig, j, 2)->device,
                                     j % 3 ? NULL : rig->state[0].device,
                                     coefficient(j, 0),
                                     coefficient(j, 2),
                                     coefficient(j, 3),
                                     .diagonal_shift = j % 3};
    }
    rig->operations->chebyshev(rig->device, jobs, rig->jobs);
    for (int j = 0; j < rig->jobs; j++) {
        for (int64_t site = 0; site < rig->sites; site++) // the source without its weights
            rig_set(rig, rig->work, site, times(rig_inverse_root(rig, site), rig_at(rig, term(rig, j, 2)->host, site)));
        for (int64_t site = 0; site < rig->sites; site++)
            rig_set(rig, rig->expected, site, host_sweep(rig, &jobs[j], j, site));
        rig_expect_field(rig, "the sweep", jobs[j].out, rig->tolerance);
    }
}

// The factors run through -3 to 3, and a colour picks one pair of them.
static void check_turn_of_colour(test_rig *rig, int colour) {
    for (int64_t i = 0; i < rig->size; i++)
        rig->work[i] = (double)(i % 7 - 3);
    const sp_turn_job job = {rig_poison(rig, 0), rig->state[0].device, rig->tangent[0].device,
                             rig_put(rig, 1, rig->work), colour};
    rig->operations->turn(rig->device, &job, 1);
    for (int64_t i = 0; i < rig->sites; i++) {
        const sp_spin v = rig_at(rig, rig->tangent[0].host, i);
        const sp_spin turned = {sp_vector_cross(rig_at(rig, rig->state[0].host, i).m, v.m), 0};
        const int64_t a = i % 7 - 3, b = (rig->sites + i) % 7 - 3;
        rig_set(rig, rig->expected, i,
                sp_spin_mix((a == colour) - (a == -colour), v, (b == colour) - (b == -colour), turned));
    }
    rig_expect_field(rig, "the field of one colour", job.out, rig->tolerance);
}

void check_turn(test_rig *rig) {
    check_turn_of_colour(rig, 2);
    sp_turn_job jobs[MOST_JOBS] = {0};
    for (int j = 0; j < rig->jobs; j++)
        jobs[j] = (sp_turn_job){rig_poison(rig, j), rig->state[0].device, term(rig, j, 0)->device,
                                .factors = term(rig, j, 1)->device};
    rig->operations->turn(rig->device, jobs, rig->jobs);
    for (int j = 0; j < rig->jobs; j++) {
        for (int64_t i = 0; i < rig->sites; i++) {
            const sp_spin v = rig_at(rig, term(rig, j, 0)->host, i), factors = rig_at(rig, term(rig, j, 1)->host, i);
            const sp_spin turned = {sp_vector_cross(rig_at(rig, rig->state[0].host, i).m, v.m), 0};
            rig_set(rig, rig->expected, i, sp_spin_mix(factors.m.c[0], v, factors.m.c[1], turned));
        }
        rig_expect_field(rig, "the turned field", jobs[j].out, rig->tolerance);
    }
}

// There and back, through the other precision: the result is the operand rounded to single precision.
void check_convert(test_rig *rig) {
    const sp_precision other = rig->precision == SP_SINGLE ? SP_DOUBLE : SP_SINGLE;
    sp_convert_job there[MOST_JOBS] = {0}, back[MOST_JOBS] = {0};
    for (int j = 0; j < rig->jobs; j++) {
        there[j] = (sp_convert_job){sp_block_field(&rig->others, j), term(rig, j, 0)->device};
        back[j] = (sp_convert_job){rig_poison(rig, j), there[j].out};
    }
    rig->device->operations[other]->convert(rig->device, there, rig->jobs);
    rig->operations->convert(rig->device, back, rig->jobs);
    for (int j = 0; j < rig->jobs; j++) {
        for (int64_t i = 0; i < rig->size; i++)
            rig->expected[i] = (float)term(rig, j, 0)->host[i];
        rig_expect_field(rig, "the converted field", back[j].out, 0);
    }
}

static void check_gram_of(test_rig *rig, int count, int a_fields, int b_fields) {
    double products[RIG_TANGENTS][RIG_TANGENTS], results[MOST_JOBS * RIG_TANGENTS * RIG_TANGENTS] = {0};
    for (int a = 0; a < RIG_TANGENTS; a++)
        for (int b = 0; b <= a; b++)
            products[a][b] = products[b][a] = rig_dot(rig, rig->tangent[a].host, rig->tangent[b].host);
    const int a_starts = RIG_TANGENTS - a_fields + 1, b_starts = RIG_TANGENTS - b_fields + 1;
    sp_gram_job jobs[MOST_JOBS] = {0};
    for (int j = 0; j < count; j++)
        jobs[j] = (sp_gram_job){rig->tangent[j % a_starts].device, rig->tangent[j / 2 % b_starts].device};
    rig->operations->gram(rig->device, jobs, count, a_fields, b_fields, results);
    rig_wait(rig);
    for (int entry = 0; entry < count * a_fields * b_fields; entry++) {
        const int j = entry / (a_fields * b_fields);
        const int a = j % a_starts + entry % a_fields, b = j / 2 % b_starts + entry / a_fields % b_fields;
        rig_expect_number(rig, "an inner product", results[entry], products[a][b],
                          rig->tolerance * sqrt(products[a][a] * products[b][b]));
    }
}

// A GPU treats the products of one or two jobs in a way of their own.
void check_gram(test_rig *rig) {
    static const int SHAPES[][2] = {{1, 1}, {3, 2}, {1, 5}, {2, 4}, {3, 7}, {6, 1}, {RIG_TANGENTS, RIG_TANGENTS}};
    for (size_t k = 0; k < sizeof SHAPES / sizeof *SHAPES; k++) {
        check_gram_of(rig, rig->jobs, SHAPES[k][0], SHAPES[k][1]);
        check_gram_of(rig, 1 + (int)k % 2, SHAPES[k][0], SHAPES[k][1]);
    }
}

static void check_combine_of(test_rig *rig, int out_fields, int in_fields) {
    double weights[RIG_TANGENTS * RIG_TANGENTS];
    for (int j = 0; j < out_fields; j++) {
        rig_poison(rig, j);
        for (int i = 0; i < in_fields; i++)
            weights[j * in_fields + i] = coefficient(j, i);
    }
    rig->operations->combine(rig->device, rig_output(rig, 0), out_fields, rig->tangent[0].device, in_fields, weights);
    for (int j = 0; j < out_fields; j++) {
        for (int64_t n = 0; n < rig->size; n++) {
            rig->expected[n] = 0;
            for (int i = 0; i < in_fields; i++)
                rig->expected[n] += coefficient(j, i) * rig->tangent[i].host[n];
        }
        rig_expect_field(rig, "the combination", rig_output(rig, j), rig->tolerance);
    }
}

void check_combine(test_rig *rig) {
    check_combine_of(rig, 1, 1);
    check_combine_of(rig, 2, RIG_TANGENTS);
    check_combine_of(rig, 5, 3);
}
