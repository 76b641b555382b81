package io.keelmq.tools.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Holds a tool's standard streams and environment, so that tests can replace them. Results go to {@code out}, and
 * everything else to {@code err}.
 *
 * @param out buffered, so flush it before waiting
 * @param inIsTty whether a person can respond to prompts
 * @param errIsTty whether a line on {@code err} can be redrawn
 */
public record Terminal(
        InputStream in,
        PrintStream out,
        PrintStream err,
        boolean inIsTty,
        boolean errIsTty,
        Map<String, String> environment) {

    /** Returns the process's own streams, in UTF-8 regardless of the locale. */
    static Terminal system() {
        return new Terminal(
                System.in,
                new PrintStream(
                        new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16), false, UTF_8),
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
                isTty(0),
                isTty(2) && !"dumb".equals(System.getenv("TERM")),
                System.getenv());
    }

    /** Prints one escaped line on {@code err}. */
    public void note(String text) {
        out.flush();
        err.println(SafeText.line(text));
    }

    /** Asks the user to confirm an action, such as "delete topic T", and throws unless the user agrees. */
    public void confirm(String action) throws IOException {
        if (!inIsTty) {
            throw new ToolException("this would " + action + "; add --yes to go ahead");
        }
        out.flush();
        err.print("This will " + SafeText.line(action) + ". Go ahead? [y/N] ");
        err.flush();
        String response = new BufferedReader(new InputStreamReader(in, UTF_8)).readLine();
        if (response == null || !response.strip().matches("(?i)y|yes")) {
            throw new ToolException("cancelled; nothing was changed");
        }
    }

    /** Java cannot test a single descriptor, but Linux shows each descriptor's target in /proc. */
    private static boolean isTty(int descriptor) {
        try {
            String target = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return target.startsWith("/dev/pts/") || target.startsWith("/dev/tty") || target.equals("/dev/console");
        } catch (IOException | UnsupportedOperationException e) {
            return hasConsole();
        }
    }

    @SuppressWarnings("SystemConsoleNull") // Java 22 to 24 always have a console, so they are asked through isTerminal
    private static boolean hasConsole() {
        Console console = System.console();
        try {
            return console != null
                    && (Boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException e) {
            return true;
        }
    }
}
