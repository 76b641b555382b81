package io.keelmq.tools.internal.admin;

import picocli.CommandLine.Option;

/** The option of every command that prints something a script may want. */
final class JsonOption {
    @Option(names = "--json", description = "Print JSON, one object a line.")
    boolean on;
}
