#include "formats/file.h"
#include "io/states/ovf_write.h"
#include "support/text_problem.h"
#include "support/workspace.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <signal.h>
#include <sys/resource.h>

#define TOP "# OOMMF OVF 2.0\n"
#define NODES "# xnodes: 2\n# ynodes: 1\n# znodes: 1\n"
#define TEXT(numbers) "# Begin: Data Text\n" numbers "\n# End: Data Text\n"
#define DATA TEXT("1 2 3\n4 5 6")
#define COUNT(array) (sizeof(array) / sizeof *(array))

TestSuite(ovf, .init = workspace_enter, .fini = workspace_leave);

// The vectors (1, 2, 3) and (4, 5, 6) in the last segment.
static void expect_vectors(const char *data, size_t size, int segments, double x_step) {
    sp_ovf ovf;
    sp_error error = {0};
    bool ok = sp_ovf_parse(data, size, "m.ovf", 3, &ovf, &error);
    cr_assert(ok && ovf.count == segments, "%s: %s", data, error.message);
    const sp_ovf_segment *last = &ovf.segments[segments - 1];
    cr_expect(last->nodes[0] == 2 && last->nodes[1] == 1 && last->nodes[2] == 1);
    cr_expect_eq(last->step[0], x_step);
    for (int i = 0; i < 6; i++)
        cr_expect_eq(last->values[2 * (i % 3) + i / 3], i + 1, "%s", data);
    sp_ovf_free(&ovf);
}

Test(ovf, reads_text_dialects) {
    const struct {
        const char *text;
        int segments;
        double x_step;
    } cases[] = {
        {TOP "# meshunit: m\n# xstepsize: 3.6e-009\n" NODES DATA, 1, 3.6e-9},
        {TOP "# meshunit: km\n# xstepsize: 1e308\n" NODES DATA, 1, 0},
        {TOP "# meshunit: nm ## a label\n## xnodes: 9\n# xstepsize: 2\n" NODES DATA, 1, 2e-9},
        {"# OOMMF: rectangular mesh v0.99\n# meshunit: unknown\n# xstepsize: 1\n# valuemultiplier: 2\n" NODES
         "# begin: data text\n.5 1 1.5 2\n# remark\n\n2.5 3 ## remark\n# end: data text\n# 7 8 9\n",
         1, 0},
        {"\ufeff# OOMMF OVF 2.0\r\n# Title: C:\\m\r\n#X Nodes:2\r\n#YNODES:1\r\n#znodes: 1\r\n# meshunit:\r\n"
         "# Begin: Data Text\r\n1\t2\t3 \r\n4 5 6 \r\n# End: Data Text",
         1, 0},
        {"# OOMMF OVF 2.0\r# xnodes: 2\r# ynodes: 1 ## remark\r# znodes: 1\r# Begin: Data Text\r1 2 3\r# remark\r4 5 "
         "6\r"
         "# End: Data Text\r",
         1, 0},
        {TOP "# Segment count: 000002\n" NODES TEXT("0 0 1 0 0 1") NODES
         "# Begin: Data CSV\n 1, 2, 3,\n 4, 5, 6,\n# End: Data CSV\n",
         2, 0},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_vectors(cases[i].text, strlen(cases[i].text), cases[i].segments, cases[i].x_step);
}

static char *binary_file(int width, bool swapped, const char *line_end, size_t *size) {
    char *data = NULL;
    FILE *out = open_memstream(&data, size);
    fprintf(out, TOP NODES "# Begin: Data Binary %d%s", width, line_end);
    for (int i = 0; i <= 6; i++) {
        double full = i ? i : SP_OVF_CHECK_8;
        float single = (float)(i ? i : SP_OVF_CHECK_4);
        const unsigned char *bytes = width == 4 ? (const void *)&single : (const void *)&full;
        for (int b = 0; b < width; b++)
            fputc(bytes[swapped ? width - 1 - b : b], out);
    }
    fputs("# End: Data", out);
    fclose(out);
    return data;
}

static void expect_refusal(const char *data, size_t size, const char *cause) {
    char *copy = calloc(size + 1, 1); // of the exact size, for the address sanitizer
    memcpy(copy, data, size);
    sp_ovf ovf;
    sp_error error = {0};
    sp_ovf_parse(copy, size, "m.ovf", 3, &ovf, &error);
    cr_expect(error.status == SPINPASS_BAD_INPUT && strstr(error.message, "m.ovf") && strstr(error.message, cause),
              "%s: %s", copy, error.message);
    sp_ovf_free(&ovf);
    free(copy);
}

Test(ovf, reads_binary_in_either_byte_order_and_refuses_every_truncation) {
    for (int variant = 0; variant < 12; variant++) {
        size_t size = 0;
        char *data =
            binary_file(variant & 1 ? 4 : 8, variant & 2, (const char *[]){"\n", "\r\n", "\r"}[variant / 4], &size);
        expect_vectors(data, size, 1, 0);
        for (size_t length = 0; length < size - strlen(": Data"); length++)
            expect_refusal(data, length, "");
        free(data);
    }
    const char text[] = TOP NODES DATA;
    for (size_t length = 0; length < strlen(text) - strlen(": Data Text\n"); length++)
        expect_refusal(text, length, "");
}

Test(ovf, names_what_is_wrong) {
    const char *const cases[][2] = {
        {"1 2 3\n", "not an OVF file"},
        {TOP "# meshtype: irregular\n" DATA, "vector_field_output_meshtype rectangular"},
        {"# OOMMF: irregular mesh v0.0\n## Grid step: 1 1 0\n0 0 0 1 2 3\n", "this is OVF 0.0"},
        {"# SVF-02\n0 0 0 1 2 3\n", "this is OVF 0.0"},
        {"# OOMMF: irregular mesh v1.0\n" DATA, "irregular"},
        {TOP "# valuedim: 1\n" NODES DATA, "scalar"},
        {TOP DATA, "xnodes"},
        {TOP NODES "# ynodes: -1\n" DATA, "ynodes"},
        {TOP NODES "# znodes: 1e30\n" DATA, "znodes"},
        {TOP "# xnodes: 2000000000\n# ynodes: 2000000000\n# znodes: 2000000000\n" DATA, "cut short"},
        {TOP NODES TEXT("1 2 3"), "holds 1 of the header's 2"},
        {TOP NODES TEXT("1 2 3 4 5 6 7 8 9"), "node counts are wrong"},
        {TOP NODES TEXT("1,0 2,0 3,0 4,0 5,0 6,0"), "decimal commas"},
        {TOP NODES TEXT("1 2 3 4 5x 6"), "vector 1 holds something that is not a number"},
        {TOP NODES TEXT("1 2 3 4 nan 6"), "vector 1 is not finite"},
        {TOP "# Segment count: 2\n" NODES DATA, "1 of its 2 segments"},
        {TOP NODES "# Begin: Data Binary 2\n", "unknown"},
        {TOP NODES "# Begin: Data Binary 4\n0123456789012345678901234567\n# End: Data\n", "check number"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_refusal(cases[i][0], strlen(cases[i][0]), cases[i][1]);
}

static const char vortex[] = "mesh = { cells = (70, 31, 2); cell_size = (1e-9, 2.1e-9, 3e-9); };"
                             "material = { Ms = 8e5; A = 1e-11; }; initial = { type = \"vortex\"; };";

Test(ovf, what_is_written_reads_back_exactly) {
    sp_problem p = text_problem(vortex, NULL);
    sp_error error = {0};
    sp_ovf ovf = {0};
    cr_assert(sp_ovf_write(NULL, "m.ovf", &p, p.initial.m, "two\nlines", "1", &error) &&
              sp_ovf_read("m.ovf", &ovf, &error));
    for (int axis = 0; axis < 3; axis++)
        cr_expect(ovf.segments->nodes[axis] == p.hamiltonian.cells[axis] &&
                  ovf.segments->step[axis] == p.grid.cell_size[axis]);
    cr_expect_arr_eq((char *)ovf.segments->values, (char *)p.initial.m, 3 * p.hamiltonian.sites * sizeof(double));
    sp_ovf_free(&ovf);
    sp_problem_free(&p);
}

Test(ovf, a_failed_write_keeps_the_earlier_file_and_leaves_no_other) {
    sp_problem p = text_problem(vortex, NULL);
    sp_error error = {0};
    cr_assert(sp_file_write(NULL, "m.ovf", "earlier", 7, &error));
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, before.rlim_max});
    bool written = sp_ovf_write(NULL, "m.ovf", &p, p.initial.m, "m", "1", &error);
    setrlimit(RLIMIT_FSIZE, &before);
    cr_expect(!written && error.status == SPINPASS_MACHINE_FAILED && strstr(error.message, "m.ovf"));

    char *kept = sp_file_read("m.ovf", &(size_t){0}, &(sp_error){0});
    cr_expect_str_eq(kept, "earlier");
    DIR *folder = opendir(".");
    int entries = 0;
    while (folder && readdir(folder))
        entries++;
    cr_expect_eq(entries, 4); // with ., .. and the workspace's config
    if (folder)
        closedir(folder);
    free(kept);
    sp_problem_free(&p);
}
