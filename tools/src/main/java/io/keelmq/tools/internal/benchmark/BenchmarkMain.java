package io.keelmq.tools.internal.benchmark;

import io.keelmq.client.Admin;
import io.keelmq.client.KeelException;
import io.keelmq.tools.internal.ClientSecurity;
import io.keelmq.tools.internal.CommonOptions;
import io.keelmq.tools.internal.ProgressLine;
import io.keelmq.tools.internal.StopSignal;
import io.keelmq.tools.internal.Terminal;
import io.keelmq.tools.internal.Tool;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.Units;
import io.keelmq.tools.internal.UsageException;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Starts {@code bin/benchmark.sh}, which runs the named workloads one after another and reports each result. */
@Command(
        name = "benchmark.sh",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = {
            "Measures KeelMQ, or any broker with RocketMQ's protocol, on topics that it creates and deletes.",
            "",
            "  send         1 KiB, one a request, 4 connections x 64 in flight, 16 queues",
            "  batch        128 B, 32 a request, 4 connections x 4 in flight",
            "  queues       as send, over 10,000 queues",
            "  durable      as send, with SYNC_FLUSH",
            "  durable1     SYNC_FLUSH, one request at a time",
            "  dedup        as send, to a topic that de-duplicates",
            "  transaction  as send, with half messages and their commits",
            "  delayed      how fast timer messages are stored and delivered",
            "  pull         catch-up reads, 1 KiB, 32 a pull",
            "  pop          a work queue, 1 KiB, 32 a pop, each acknowledged by itself",
            "  tail         latency from send to long poll, at 5,000 messages a second",
            "  timer        how late timer messages come, at 1,000 a second",
            "  produce      async sends of 1 KiB through the SDK, 4,096 in flight",
            "  consume      a push consumer of the SDK, catching up on messages of 1 KiB",
            ""
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  benchmark.sh send batch tail",
            "  benchmark.sh -n mq1:9876 send --size 4KiB --rate 20000 --json",
            "  benchmark.sh produce consume --official-client 'rocketmq/lib/*'",
            "  benchmark.sh send --topic backlog --keep-topic --messages 2000000",
            "  benchmark.sh pull --topic backlog --once"
        })
public final class BenchmarkMain implements Callable<Integer> {
    private final Terminal terminal;

    @Parameters(paramLabel = "WORKLOAD", description = "Default: send.")
    List<Workload> workloads = new ArrayList<>();

    @Mixin
    final PlanOptions options = new PlanOptions();

    @Option(
            names = "--official-client",
            paramLabel = "CLASSPATH",
            description = "Run produce and consume through RocketMQ's client, from these jars.")
    @Nullable
    String officialClient;

    @Option(names = "--json", description = "Print one JSON object for each workload.")
    boolean json;

    @Mixin
    final CommonOptions common = new CommonOptions();

    BenchmarkMain(Terminal terminal) {
        this.terminal = terminal;
    }

    public static void main(String[] args) {
        System.setOut(System.err); // keeps a client library's output out of the results
        Tool.runAndExit(BenchmarkMain::new, args);
    }

    @Override
    public Integer call() throws IOException {
        List<WorkloadPlan> plans = (workloads.isEmpty() ? List.of(Workload.SEND) : workloads)
                .stream().map(options::planFor).toList();
        if (officialClient != null
                && !plans.stream().allMatch(plan -> plan.workload().usesLibrary())) {
            throw new UsageException("--official-client goes with produce and consume only");
        }
        ClientSecurity security = common.security(terminal);
        if (security.isEnabled()
                && (officialClient != null
                        || !plans.stream().allMatch(plan -> plan.workload().usesLibrary()))) {
            throw new UsageException(
                    "a user and TLS go with produce and consume through the SDK only; the other workloads write prepared frames");
        }
        String nameService = common.nameService(terminal);
        ClientLibrary library = officialClient == null
                ? new KeelMqLibrary(nameService, security)
                : new RocketMqLibrary(nameService, officialClient);
        List<String> failures = new ArrayList<>();
        try (var stop = new StopSignal();
                Admin client = common.connect(terminal)) {
            for (int i = 0; i < plans.size() && !stop.isRaised(); i++) {
                WorkloadPlan plan = plans.get(i);
                ErrorCounter errors = run(client, library, plan, stop);
                errors.first()
                        .ifPresent(first -> failures.add(plan.workload() + " had "
                                + Units.count(errors.count(), "error") + "; the first: " + first));
            }
        }
        if (!failures.isEmpty()) {
            throw new ToolException(String.join("; ", failures));
        }
        return 0;
    }

    private ErrorCounter run(Admin client, ClientLibrary library, WorkloadPlan plan, StopSignal stop)
            throws IOException {
        long runId = new SecureRandom().nextLong();
        List<String> notes = new ArrayList<>();
        try (var topic = BenchmarkTopic.open(client, plan, runId, notes::add)) {
            WorkloadReport report;
            List<String> groups = new ArrayList<>();
            try (var progress = new ProgressLine(terminal)) {
                WorkloadRun run = new WorkloadRun(plan, topic, client.queueClient(), runId, progress, stop, notes::add);
                report = plan.workload().usesLibrary() ? run.execute(library, groups) : run.execute(groups);
            } finally {
                for (String group : groups) {
                    deleteGroup(client, group);
                }
            }
            (json ? List.of(report.json(notes)) : report.lines(notes)).forEach(terminal.out()::println);
            terminal.out().flush();
            return report.errors();
        }
    }

    private static void deleteGroup(Admin client, String group) {
        try {
            client.deleteGroup(group);
        } catch (KeelException e) {
            if (e.reason() != KeelException.Reason.NOT_FOUND) { // its consumer may have failed to start
                throw e;
            }
        }
    }
}
