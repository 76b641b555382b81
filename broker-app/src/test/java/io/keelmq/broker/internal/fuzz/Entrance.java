package io.keelmq.broker.internal.fuzz;

import io.keelmq.protocol.internal.frame.HeaderEncoding;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** What Jazzer calls, in a process of its own. */
public final class Entrance {
    private static Target target;

    private Entrance() {}

    /** The arguments are the target's name, and a folder for its files. */
    public static void fuzzerInitialize(String[] arguments) {
        target = all(Path.of(arguments[1])).get(arguments[0]);
    }

    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        target.test(input);
    }

    static Map<String, Target> all(Path folder) {
        return new TreeMap<>(Map.of(
                "frames",
                new Frames(),
                "json-header",
                new Headers(HeaderEncoding.JSON),
                "binary-header",
                new Headers(HeaderEncoding.BINARY),
                "bodies",
                new Bodies(),
                "batches",
                new Batches(),
                "records",
                new Records(),
                "sql",
                new SqlFilters(),
                "users",
                new UsersFiles(),
                "conf",
                new BrokerConf(folder)));
    }
}
