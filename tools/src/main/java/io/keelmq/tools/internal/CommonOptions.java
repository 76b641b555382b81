package io.keelmq.tools.internal;

import io.keelmq.client.Admin;
import io.keelmq.common.internal.net.Address;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/**
 * Defines the command-line options for connecting to a broker, which all subcommands inherit, and creates the admin
 * client from them.
 */
public final class CommonOptions {
    private static final String NAME_SERVER_VARIABLE = "NAMESRV_ADDR";
    private static final String LOCAL_NAME_SERVER = "127.0.0.1:9876";
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(15);

    @Option(
            names = {"-n", "--namesrv"},
            paramLabel = "HOST:PORT",
            scope = ScopeType.INHERIT,
            description = "The name service; put ';' between several. Default: " + NAME_SERVER_VARIABLE + ", or "
                    + LOCAL_NAME_SERVER + ".")
    @Nullable
    String nameServers;

    @Mixin
    final SecurityOptions security = new SecurityOptions();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    public Admin connect(Terminal terminal) {
        return security(terminal)
                .applyTo(Admin.builder(nameService(terminal)))
                .requestTimeout(REQUEST_TIMEOUT)
                .build();
    }

    public ClientSecurity security(Terminal terminal) {
        return security.resolve(terminal.environment());
    }

    public Path usersFile(Terminal terminal) {
        return security.usersFile(terminal.environment());
    }

    /** Returns the arguments that another command needs to reach the same brokers; empty if it needs none. */
    public String asArguments(Terminal terminal) {
        Map<String, String> given =
                new LinkedHashMap<>(nameServers == null ? Map.of() : Map.of("-n", nameService(terminal)));
        given.putAll(security.given());
        return given.entrySet().stream()
                .map(one -> " " + one.getKey()
                        + (one.getValue().isEmpty() ? "" : " '" + one.getValue().replace("'", "'\\''") + "'"))
                .collect(Collectors.joining());
    }

    /** Returns the name service addresses in the form that client libraries take. */
    public String nameService(Terminal terminal) {
        return addresses(terminal.environment()).stream().map(Address::toString).collect(Collectors.joining(";"));
    }

    List<Address> addresses(Map<String, String> environment) {
        String variable = environment.getOrDefault(NAME_SERVER_VARIABLE, "");
        try {
            return Address.parseList(
                    Objects.requireNonNullElse(nameServers, variable.isBlank() ? LOCAL_NAME_SERVER : variable));
        } catch (IllegalArgumentException e) {
            throw new UsageException(
                    (nameServers == null ? NAME_SERVER_VARIABLE : "--namesrv") + ": " + e.getMessage());
        }
    }
}
