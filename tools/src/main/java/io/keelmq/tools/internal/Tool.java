package io.keelmq.tools.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.keelmq.client.KeelException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;

/**
 * Runs a picocli command with the conventions of all KeelMQ tools. The exit code is 0 for success, 1 for a failure and
 * 2 for a usage error. A {@link ToolException}, {@link KeelException} or {@link IOException} prints one line on
 * standard error; any other exception is a bug and prints its stack trace.
 */
public final class Tool {
    /** Lists a tool's subcommands so that only the one that is called is loaded, which speeds up the start. */
    public interface WithCommands {
        List<Class<?>> commands();
    }

    private Tool() {}

    /** Runs a tool from its {@code main} method, and exits the JVM. */
    public static void runAndExit(Function<Terminal, Object> command, String[] args) {
        tuneLibraries();
        Terminal terminal = Terminal.system();
        System.exit(run(command.apply(terminal), terminal, args));
    }

    /** Returns the exit code. */
    public static int run(Object command, Terminal terminal, String... args) {
        int exitCode = commandLineOf(command, args)
                .setOut(new PrintWriter(terminal.out(), true, UTF_8))
                .setErr(new PrintWriter(terminal.err(), true, UTF_8))
                .setExpandAtFiles(false) // "@name" is text, not a file of further arguments
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((problem, ignored) -> reportUsage(problem, terminal))
                .setExecutionExceptionHandler((failure, line, parsed) -> failure instanceof UsageException usage
                        ? reportUsage(new ParameterException(line, usage.getMessage()), terminal)
                        : reportFailure(failure, terminal))
                .execute(args);
        if (terminal.out().checkError() && exitCode == ExitCode.OK) {
            terminal.note("error: standard output is closed or full, so the output is incomplete");
            return ExitCode.SOFTWARE;
        }
        return exitCode;
    }

    /**
     * Registers only the subcommand that is called, if the arguments clearly name one. Help and suggestions need all of
     * them.
     */
    private static CommandLine commandLineOf(Object tool, String[] args) {
        CommandLine line = new CommandLine(tool);
        if (tool instanceof WithCommands many) {
            int at = 0;
            while (at < args.length
                    && List.of("-n", "--namesrv", "--user", "--users-file", "--tls-ca")
                            .contains(args[at])) {
                at += 2;
            }
            String word = at < args.length && !args[at].equals("completion") ? args[at] : "";
            List<Class<?>> called = many.commands().stream()
                    .filter(each -> each.getAnnotation(Command.class).name().equals(word))
                    .toList();
            (called.isEmpty() ? many.commands() : called).forEach(line::addSubcommand);
        }
        return line;
    }

    /**
     * Turns off Logback and Netty's Flight Recorder events, which the tools do not need and which slow down the start.
     */
    private static void tuneLibraries() {
        System.getProperties().putIfAbsent("io.netty.jfr.enabled", "false");
        System.getProperties().putIfAbsent("slf4j.provider", "org.slf4j.helpers.NOP_FallbackServiceProvider");
        System.getProperties().putIfAbsent("slf4j.internal.verbosity", "WARN");
    }

    private static int reportUsage(ParameterException problem, Terminal terminal) {
        String command = problem.getCommandLine().getCommandSpec().qualifiedName();
        String guess = problem instanceof CommandLine.UnmatchedArgumentException unmatched
                        && !unmatched.getSuggestions().isEmpty()
                ? "; did you mean " + unmatched.getSuggestions().get(0) + "?"
                : "";
        Set<String> commands = problem.getCommandLine().getSubcommands().keySet();
        String hint = guess.isEmpty()
                        && !commands.isEmpty()
                        && !(problem.getCommandLine().getCommand() instanceof Callable)
                ? "; the commands are " + String.join(", ", commands)
                : guess;
        terminal.note("error: " + problem.getMessage() + hint + " (see " + command + " --help)");
        return ExitCode.USAGE;
    }

    private static int reportFailure(Exception failure, Terminal terminal) throws Exception {
        Exception cause =
                failure instanceof UncheckedIOException unchecked ? requireNonNull(unchecked.getCause()) : failure;
        if (!(cause instanceof ToolException || cause instanceof KeelException || cause instanceof IOException)) {
            throw failure;
        }
        terminal.note("error: " + describe(cause));
        return ExitCode.SOFTWARE;
    }

    /** The JDK's file exceptions carry a bare path as their message. */
    private static String describe(Exception failure) {
        String message = Objects.requireNonNullElse(
                failure.getMessage(), failure.getClass().getSimpleName());
        if (failure instanceof NoSuchFileException) {
            return message + ": no such file or folder";
        }
        if (failure instanceof NotDirectoryException) {
            return message + ": not a folder";
        }
        return failure instanceof AccessDeniedException ? message + ": permission denied" : message;
    }
}
