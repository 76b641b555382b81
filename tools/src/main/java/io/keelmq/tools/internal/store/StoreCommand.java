package io.keelmq.tools.internal.store;

import static java.util.Objects.requireNonNull;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.store.internal.offline.OfflineStore;
import io.keelmq.store.internal.offline.Verifier;
import io.keelmq.store.internal.offline.VerifyReport;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParentCommand;

/** Opens and locks the store for a subcommand of {@code store.sh}, and prints verification results. */
abstract class StoreCommand implements Callable<Integer> {
    @ParentCommand
    @Nullable
    StoreMain parent;

    /** Returns the exit code. */
    abstract int run(StoreMain main, OfflineStore store, ProgressBar progress) throws IOException;

    @Override
    public final Integer call() throws IOException {
        StoreMain main = requireNonNull(parent);
        try (OfflineStore store = main.options.open();
                ProgressBar progress = new ProgressBar(main.terminal)) {
            return run(main, store, progress);
        }
    }

    /** Verifies the store, prints the result and returns the exit code. {@code more} goes into the JSON form. */
    static int verify(StoreMain main, OfflineStore store, ProgressBar progress, JSONObject more) throws IOException {
        VerifyReport report = Verifier.verify(store, progress);
        progress.clear();
        return print(main, store, report, more);
    }

    static int print(StoreMain main, OfflineStore store, VerifyReport report, JSONObject more) {
        if (main.options.json) {
            JSONObject json = ReportFormat.json(report);
            json.putAll(more);
            main.print(json);
        } else {
            ReportFormat.text(report, store.isReplica()).forEach(main::print);
        }
        return report.isHealthy() ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
