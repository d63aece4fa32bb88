#include "cli/cli.h"

static void summarise(const spinpass_job *job) {
    cli_row("images", "%.0f", cli_number(job, "images"));
    cli_row("written", "%s, in %s", spinpass_result_text(job, "file"), spinpass_result_folder(job));
}

const cli_command cli_export = {
    .name = "export",
    .purpose = "write a run's path for ParaView or Spirit",
    .details = "Adds the path to the result folder of a run, as a VTK series for ParaView\n"
               "(path.pvd) or as one OVF file with a segment for each image (chain.ovf).",
    .operand = &cli_result_folder,
    .takes = TAKES_FORMAT,
    .call = spinpass_export,
    .summarise = summarise,
};
