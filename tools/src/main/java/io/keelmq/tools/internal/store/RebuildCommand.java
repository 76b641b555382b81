package io.keelmq.tools.internal.store;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.store.internal.offline.OfflineRepair;
import io.keelmq.store.internal.offline.OfflineStore;
import java.io.IOException;
import picocli.CommandLine.Command;

/** Implements {@code store.sh rebuild}, which rebuilds all derived files from the CommitLog. */
@Command(
        name = "rebuild",
        abbreviateSynopsis = true,
        description = "Rebuilds queues, index, checkpoint and config files from the log, then verifies.")
final class RebuildCommand extends StoreCommand {
    @Override
    int run(StoreMain main, OfflineStore store, ProgressBar progress) throws IOException {
        new OfflineRepair(store, progress).rebuild();
        progress.clear();
        if (!main.options.json) {
            main.print("Rebuilt the queues, index, checkpoint and config files of " + store.root() + ".");
        }
        return verify(main, store, progress, JSONObject.of("changed", true));
    }
}
