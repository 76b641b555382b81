package io.keelmq.fuzz;

import io.keelmq.protocol.internal.frame.HeaderEncoding;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** Is the class that Jazzer calls in its own process. It passes each input to the chosen {@link FuzzTarget}. */
public final class FuzzEntryPoint {
    private static FuzzTarget target;

    private FuzzEntryPoint() {}

    /** The arguments are the target's name, and a folder for its files. */
    public static void fuzzerInitialize(String[] arguments) {
        target = all(Path.of(arguments[1])).get(arguments[0]);
    }

    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        target.test(input);
    }

    static Map<String, FuzzTarget> all(Path folder) {
        return new TreeMap<>(Map.of(
                "frames",
                new FrameTarget(),
                "json-header",
                new HeaderTarget(HeaderEncoding.JSON),
                "binary-header",
                new HeaderTarget(HeaderEncoding.BINARY),
                "bodies",
                new JsonBodyTarget(),
                "batches",
                new BatchTarget(),
                "records",
                new RecordTarget(),
                "sql",
                new SqlFilterTarget(),
                "users",
                new UsersFileTarget(),
                "conf",
                new BrokerConfTarget(folder)));
    }
}
