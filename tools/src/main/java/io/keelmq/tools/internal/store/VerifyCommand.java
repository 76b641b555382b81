package io.keelmq.tools.internal.store;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.store.internal.offline.OfflineStore;
import java.io.IOException;
import picocli.CommandLine.Command;

/** Implements {@code store.sh verify}, which checks every file of a store without changing any. */
@Command(
        name = "verify",
        abbreviateSynopsis = true,
        description = "Checks every record, queue entry, index entry and config file. Changes nothing.")
final class VerifyCommand extends StoreCommand {
    @Override
    int run(StoreMain main, OfflineStore store, ProgressBar progress) throws IOException {
        return verify(main, store, progress, new JSONObject());
    }
}
