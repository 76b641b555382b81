package io.keelmq.tools.internal.store;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.store.internal.delivery.HandBack;
import io.keelmq.store.internal.offline.OfflineHandBack;
import io.keelmq.store.internal.offline.OfflineStore;
import io.keelmq.tools.internal.ToolException;
import io.keelmq.tools.internal.Units;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

/** Implements {@code store.sh hand-back}, which prepares a store for RocketMQ or lists what prevents that. */
@Command(
        name = "hand-back",
        abbreviateSynopsis = true,
        description = "Prepares the store and its pending messages for RocketMQ, or lists the obstacles.")
final class HandBackCommand extends StoreCommand {
    @Override
    int run(StoreMain main, OfflineStore store, ProgressBar progress) throws IOException {
        OfflineHandBack.Outcome outcome = new OfflineHandBack(store, Time.SYSTEM, progress).run();
        progress.clear();
        if (outcome instanceof OfflineHandBack.Done done) {
            print(main, done);
            return ExitCode.OK;
        }
        List<String> obstacles = ((OfflineHandBack.Refused) outcome).obstacles();
        if (main.options.json) {
            main.print(JSONObject.of("handedBack", false, "obstacles", obstacles));
        } else {
            printList(main, "Obstacles:", obstacles);
        }
        throw new ToolException(store.root() + " was not handed back, and RocketMQ must not open it");
    }

    private static void print(StoreMain main, OfflineHandBack.Done done) {
        HandBack.Counts pending = done.pending();
        if (main.options.json) {
            main.print(JSONObject.of("handedBack", true, "delayed", pending.delayed(), "timers", pending.timers())
                    .fluentPut("halfMessages", pending.halfMessages())
                    .fluentPut("popRetries", pending.popRetries())
                    .fluentPut("settings", done.rocketMqSettings())
                    .fluentPut("withoutEffect", done.ignoredByRocketMq()));
            return;
        }
        main.print("Handed back %s, %s, %s and %s."
                .formatted(
                        Units.count(pending.delayed(), "delayed message"),
                        Units.count(pending.timers(), "timer"),
                        Units.count(pending.halfMessages(), "half message"),
                        Units.count(pending.popRetries(), "unacknowledged POP message")));
        boolean needs5 = pending.timers() + pending.popRetries() > 0;
        printList(main, "Start RocketMQ " + (needs5 ? "5" : "4.9 or 5") + " with:", done.rocketMqSettings());
        printList(main, "Without effect under RocketMQ:", done.ignoredByRocketMq());
    }

    private static void printList(StoreMain main, String heading, List<String> lines) {
        if (!lines.isEmpty()) {
            main.print(heading);
            lines.forEach(line -> main.print("  " + line));
        }
    }
}
