package io.keelmq.tools.internal.store;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.commitlog.internal.DamagedRange;
import io.keelmq.store.internal.offline.OfflineRepair;
import io.keelmq.store.internal.offline.OfflineStore;
import io.keelmq.store.internal.offline.Problem;
import io.keelmq.store.internal.offline.Verifier;
import io.keelmq.store.internal.offline.VerifyReport;
import io.keelmq.tools.internal.Units;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Implements {@code store.sh repair}, which backs up and fills damaged parts of the CommitLog after the operator
 * confirms.
 */
@Command(
        name = "repair",
        abbreviateSynopsis = true,
        description = "Backs up damaged parts of the log, fills them and rebuilds the rest. Asks first.")
final class RepairCommand extends StoreCommand {
    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask.")
    boolean yes;

    @Override
    int run(StoreMain main, OfflineStore store, ProgressBar progress) throws IOException {
        VerifyReport found = Verifier.verify(store, progress);
        progress.clear();
        if (found.problemCount() == found.problemCount(Problem.Remedy.OPERATOR)) {
            return print(main, store, found, JSONObject.of("changed", false));
        }
        List<String> plan = planFor(found, store);
        if (main.options.json) {
            main.print(ReportFormat.json(found).fluentPut("changed", false).fluentPut("plan", plan));
        } else {
            ReportFormat.findings(found).forEach(main::print);
            main.print("The repair will:");
            plan.forEach(step -> main.print("  - " + step));
        }
        if (!yes) {
            main.terminal.confirm("repair " + store.root() + " as shown");
        }
        main.terminal.out().flush();

        List<String> saved = new OfflineRepair(store, progress)
                .repair(found).stream().map(Path::toString).toList();
        progress.clear();
        if (!main.options.json) {
            saved.forEach(file -> main.print("Saved " + file));
        }
        return verify(main, store, progress, JSONObject.of("changed", true, "saved", saved));
    }

    private static List<String> planFor(VerifyReport found, OfflineStore store) {
        List<String> plan = new ArrayList<>();
        List<DamagedRange> damage = found.damage();
        if (!damage.isEmpty()) {
            plan.add("save the damaged bytes in " + store.damagedDirectory());
            plan.add("fill %s of the log, in %s, with filler records"
                    .formatted(
                            Units.bytes(damage.stream()
                                    .mapToLong(DamagedRange::bytes)
                                    .sum()),
                            Units.count(damage.size(), "place")));
            plan.add("give up the messages that were there, and keep their queue offsets reserved");
        }
        plan.add("rebuild queues, index, checkpoint and config files from the log");
        return plan;
    }
}
