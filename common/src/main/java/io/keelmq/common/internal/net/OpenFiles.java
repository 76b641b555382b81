package io.keelmq.common.internal.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads how many files and sockets the operating system lets this process open. */
public final class OpenFiles {
    private OpenFiles() {}

    /** {@link Long#MAX_VALUE} where the system does not tell. */
    public static long limit() {
        try {
            Matcher limit = Pattern.compile("Max open files +([0-9]{1,18})")
                    .matcher(Files.readString(Path.of("/proc/self/limits"), ISO_8859_1));
            return limit.find() ? Long.parseLong(limit.group(1)) : Long.MAX_VALUE;
        } catch (IOException notLinux) {
            return Long.MAX_VALUE;
        }
    }
}
