package io.keelmq.broker.internal.launch;

import io.keelmq.broker.internal.Broker;
import io.keelmq.broker.internal.settings.ProcessEnvironment;
import io.keelmq.broker.internal.settings.Settings;
import io.keelmq.broker.internal.settings.ValidationReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Starts a small broker, so that {@code bin/archive-classes.sh} can put the loaded classes into a CDS archive. All of the
 * archive stays resident, so the trainer exits without a clean stop, which would load the large JSON library.
 */
public final class ClassArchiveTrainer {
    private ClassArchiveTrainer() {}

    /** The only argument is an empty folder. */
    public static void main(String[] args) throws IOException {
        Logging.prepare();
        var unused = start(Path.of(args[0]), "");
        System.exit(0);
    }

    /** Environment variables are ignored, because they may name a real store. */
    static Broker start(Path folder, String moreSettings) throws IOException {
        Path file = Files.writeString(
                folder.resolve("broker.conf"),
                "brokerId=0\nflushCommitLogTimed=true\nmappedFileSizeCommitLog=1M\nlogLevel=WARN\n" + moreSettings);
        Settings settings = Settings.read(
                        file, new ProcessEnvironment(folder, folder, Map.of(), Map.of()), new ValidationReport())
                .orElseThrow();
        Logging.start(folder, settings.logLevel());
        return Broker.start(settings.brokerConfig().withPorts(0, 0, 0), settings.startupSettings());
    }
}
