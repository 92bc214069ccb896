// Where slabs stop scaling, by a model; and the model against runs on several ranks.
#include "measure.hpp"

#include <clfleet/error.hpp>
#include <clfleet/mpi.hpp>

#include <fmt/core.h>

#include <fstream>

namespace clfleet::bench::scaling {
namespace {

std::vector<Job> jobs(const Run& run) {
    const Index side = run.parameter("side", run.on_gpu() ? 65536 : 4096);
    const Index cube = run.parameter("cube", run.on_gpu() ? 2048 : 128);
    return {{Job::Code::kernel, 2, side}, {Job::Code::engine, 2, side}, {Job::Code::engine, 3, cube}};
}

void write_if_asked(const Run& run, std::string_view parameter, const std::string& text) {
    const std::string file = run.text_parameter(parameter, "");
    if (!file.empty() && !(std::ofstream(file) << text << std::flush))
        throw Error(fmt::format("cannot write '{}'", file));
}

void print_fits(const Run& run, const Measurements& measured) {
    const auto print = [&](std::string_view what, const Samples& samples, std::string_view unit) {
        const Line line = Line::fit(samples);
        run.fleet.print(fmt::format("{:<34} {:>8.3g} µs + {:>8.4g} ns a {:<5} off by at most {:.0f} % at {} sizes",
                                    what, line.fixed * 1e6, line.each * 1e9, unit, 100 * line.worst_error(samples),
                                    samples.size()));
    };
    run.fleet.print("# fitted to measurements on one ", measured.machine);
    for (const JobSamples& each : measured.jobs)
        print(fmt::format("{}, {} a pass", each.job.title(), each.pass), each.steps, "row,");
    print("device to host to device", measured.copies, "byte,");
    print("a first plan", measured.plans, "rank,");
}

void print_prediction(const Run& run, const Model& model) {
    std::string speed_ups;
    for (int devices = 4; devices <= most_devices; devices *= 4)
        speed_ups += fmt::format(" {:>6.3g}", model.rate(devices) / model.rate(1));
    run.fleet.print(fmt::format("{:<24}{} | {:>6} {:>6}", model.job().title(), speed_ups, model.rows_for(0.5),
                                model.rows_for(0.8)));
}

void predict(const Run& run) {
    if (run.fleet.device_count() != 1)
        throw Error("the scaling model needs one rank with one device; scaling-check runs on several.");
    const Network network{static_cast<double>(run.parameter("latency-us", 5)) * 1e-6,
                          static_cast<double>(run.parameter("gbit", 200)) * 1e9 / 8};
    if (network.latency < 0 || network.bandwidth <= 0)
        throw Error("gbit= must be above 0, and latency-us= not below.");
    const std::string saved = run.text_parameter("load", "");
    const Measurements measured = saved.empty() ? measure(run, jobs(run)) : Measurements::load(saved);
    write_if_asked(run, "save", measured.text());
    print_fits(run, measured);

    const std::string assumed =
        fmt::format("{:g} µs and {:g} Gbit/s for each", network.latency * 1e6, network.bandwidth * 8e-9);
    run.fleet.print("# a model, which assumes a network of ", assumed, " device");
    run.fleet.print("# speed-up on 4, 16, 64, 256, 1024, 4096 devices | rows for each, for 50 % and 80 % efficiency");
    std::vector<Model> models;
    for (const JobSamples& each : measured.jobs)
        print_prediction(run, models.emplace_back(measured, each, network));
    write_if_asked(run, "chart",
                   chart(models, fmt::format("Fitted to one {}; assumes {} device", measured.machine, assumed)));
}

/// Every rank fits the model to its own device, all at once as in a job; rank 0's is used.
void check(const Run& run) {
    const int ranks = run.fleet.ranks();
    if (ranks == 1 || run.fleet.device_count() != ranks)
        throw Error("scaling-check needs several ranks with one device each: start it with mpirun or scripts/hosts.");
    const Run alone{Fleet(communicator(MPI_COMM_SELF)), run.parameters};
    const Measurements measured = measure(alone, jobs(run));
    const Network network = measure_network(run);
    print_fits(run, measured);
    run.fleet.print(
        fmt::format("# measured network: {:.3g} µs, {:.3g} Gbit/s", network.latency * 1e6, network.bandwidth * 8e-9));
    for (const JobSamples& each : measured.jobs)
        for (const Index rows : {each.job.side / 8, each.job.side / 2, each.job.side * 2})
            run.report(fmt::format("{}, {} rows each", each.job.title(), rows),
                       time_step(run, each.job, rows * ranks).seconds * 1e6, "the model",
                       Model(measured, each, network).step_seconds(static_cast<double>(rows), ranks) * 1e6, "µs");
}

const Benchmark model_row("scaling",
                          "a model of up to 4096 devices [latency-us=5 gbit=200 side= cube= save= load= chart=]",
                          predict);
const Benchmark check_row("scaling-check", "that model against steps on the job's ranks [side= cube=]", check);

} // namespace
} // namespace clfleet::bench::scaling
