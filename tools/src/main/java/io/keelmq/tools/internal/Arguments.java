package io.keelmq.tools.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Under the C locale, which most containers have, the JVM replaces every non-ASCII byte of its arguments. */
final class Arguments {
    private Arguments() {}

    /** The arguments read again as UTF-8, if the JVM damaged them and the system still has the originals. */
    static String[] asTyped(String[] args) {
        if (Arrays.stream(args).noneMatch(Arguments::isDamaged)) {
            return args;
        }
        try {
            return restore(args, Files.readAllBytes(Path.of("/proc/self/cmdline")));
        } catch (IOException e) {
            return args;
        }
    }

    static String[] restore(String[] args, byte[] commandLine) {
        String[] words = new String(commandLine, UTF_8).split("\0", -1);
        int first = words.length - 1 - args.length;
        String[] restored = args.clone();
        for (int i = 0; first >= 0 && i < args.length; i++) {
            if (asciiOf(words[first + i]).equals(asciiOf(args[i]))) {
                restored[i] = words[first + i];
            }
        }
        return restored;
    }

    private static boolean isDamaged(String argument) {
        return argument.indexOf(0xFFFD) >= 0;
    }

    private static String asciiOf(String text) {
        return text.replaceAll("\\P{ASCII}", "");
    }
}
