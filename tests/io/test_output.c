// The result folder never loses what it should keep.
#include "formats/file.h"
#include "io/folder/output.h"
#include "support/workspace.h"

#include <criterion/criterion.h>
#include <unistd.h>

TestSuite(output, .init = workspace_enter, .fini = workspace_leave);

static const char *const names[] = {"path.csv", "images", NULL};

static void draft_file(const sp_output *output, const char *name) {
    char path[256];
    snprintf(path, sizeof path, "%s/images", output->draft);
    cr_assert(sp_folder_create(path, &(sp_error){0}));
    snprintf(path, sizeof path, "%s/%s", output->draft, name);
    workspace_write(path, "drafted");
}

static sp_error save(const char *folder, const char *file, const char *json, bool force) {
    sp_output output;
    sp_error error = {0};
    if (sp_output_claim(&output, folder, names, force, &error)) {
        draft_file(&output, file);
        sp_output_commit(&output, json, &error);
    }
    sp_output_release(&output);
    return error;
}

Test(output, results_are_replaced_only_by_force) {
    cr_assert_eq(save("a/b/", "images/old.ovf", "first", false).status, SPINPASS_OK);
    const sp_error refusal = save("a/b", "path.csv", "second", false);
    cr_expect(refusal.status == SPINPASS_BAD_INPUT && strstr(refusal.message, "--force"));
    expect_text("a/b/result.json", "first");

    cr_assert_eq(save("a/b", "path.csv", "third", true).status, SPINPASS_OK);
    expect_text("a/b/result.json", "third");
    cr_expect(workspace_has("a/b/path.csv"));
    cr_expect_not(workspace_has("a/b/images/old.ovf") || workspace_has("a/b/.spinpass-draft"));
}

Test(output, force_keeps_the_users_files) {
    save("out", "images/old.ovf", "first", false);
    workspace_write("out/notes.txt", "mine");
    workspace_write("out/images/figure.png", "mine");
    cr_assert_eq(save("out", "images/new.ovf", "second", true).status, SPINPASS_OK);
    expect_text("out/notes.txt", "mine");
    expect_text("out/images/figure.png", "mine");
}

Test(output, a_users_file_with_a_results_name_is_never_replaced) {
    workspace_write("config.cfg", "mine");
    const sp_error refusal = save(".", "config.cfg", "first", true);
    cr_expect(refusal.status == SPINPASS_BAD_INPUT && strstr(refusal.message, "./config.cfg"));
    expect_text("config.cfg", "mine");
    cr_expect_not(workspace_has(".spinpass"));
}

Test(output, a_forced_run_that_fails_keeps_the_earlier_result) {
    save("out", "images/old.ovf", "first", false);
    sp_output output;
    cr_assert(sp_output_claim(&output, "out", names, true, &(sp_error){0}));
    draft_file(&output, "path.csv");
    sp_output_release(&output);
    expect_text("out/result.json", "first");
    cr_expect(workspace_has("out/images/old.ovf") && !workspace_has("out/path.csv"));
}

Test(output, a_run_that_fails_leaves_no_folder_of_its_own) {
    assert_exit("mkdir there", 0);
    sp_output output;
    cr_assert(sp_output_claim(&output, "there/new/out", names, false, &(sp_error){0}));
    draft_file(&output, "path.csv");
    sp_output_release(&output);
    cr_expect(workspace_has("there") && !workspace_has("there/new"));
}

Test(output, the_draft_of_a_killed_run_is_dropped) {
    assert_exit("mkdir -p out/.spinpass-draft/images && touch out/.spinpass out/.spinpass-draft/images/stale", 0);
    cr_assert_eq(save("out", "path.csv", "first", false).status, SPINPASS_OK);
    cr_expect_not(workspace_has("out/images/stale"));
}

Test(output, a_folder_serves_one_run_at_a_time) {
    sp_output first;
    cr_assert(sp_output_claim(&first, "out", names, false, &(sp_error){0}));
    draft_file(&first, "path.csv");
    cr_expect(strstr(save("out", "path.csv", "second", true).message, "in use"));
    cr_expect(sp_output_commit(&first, "first", &(sp_error){0}));
    sp_output_release(&first);
    expect_text("out/path.csv", "drafted");
    cr_expect_eq(save("out", "path.csv", "third", true).status, SPINPASS_OK);
}

Test(output, a_link_to_a_folder_serves_as_the_folder) {
    assert_exit("mkdir real && ln -s real link", 0);
    save("link", "images/old.ovf", "first", false);
    cr_assert_eq(save("link", "path.csv", "second", true).status, SPINPASS_OK);
    expect_text("real/result.json", "second");
    cr_expect_not(workspace_has("real/images/old.ovf"));
}

Test(output, a_file_is_no_folder) {
    cr_expect_eq(save("spin.cfg", "path.csv", "", true).status, SPINPASS_BAD_INPUT);
    cr_expect_eq(save("spin.cfg/out", "path.csv", "", true).status, SPINPASS_BAD_INPUT);
    expect_text("spin.cfg", "mesh");
}

Test(output, an_unwritable_folder_is_found_when_it_is_claimed) {
    // Unlike permissions, this holds for root too.
    assert_exit("mkdir -p out/.spinpass", 0);
    sp_output output;
    sp_error error = {0};
    cr_expect_not(sp_output_claim(&output, "out", names, false, &error));
    sp_output_release(&output);
    cr_expect(error.status == SPINPASS_MACHINE_FAILED && strstr(error.message, "cannot write in out"));
}
