package io.keelmq.tools.internal;

import io.keelmq.client.Tls;
import io.keelmq.common.internal.users.User;
import io.keelmq.common.internal.users.UsersFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/**
 * Defines the command-line options for the user and for TLS. The secret has no option, because other users can see a
 * command line.
 */
public final class SecurityOptions {
    private static final String USER_VARIABLE = "KEELMQ_ACCESS_KEY";
    private static final String SECRET_VARIABLE = "KEELMQ_SECRET_KEY";
    private static final String FILE_VARIABLE = "KEELMQ_USERS_FILE";
    private static final String AUTHORITIES_VARIABLE = "KEELMQ_TLS_CA";

    @Option(
            names = "--user",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "Sign in, with the secret from " + SECRET_VARIABLE + " or else the users file. Default: "
                    + USER_VARIABLE + ".")
    @Nullable
    String user;

    @Option(
            names = "--users-file",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "Default: " + FILE_VARIABLE + ", or conf/users.conf in the installation.")
    @Nullable
    Path usersFile;

    @Option(
            names = "--tls",
            scope = ScopeType.INHERIT,
            description = "Use TLS, and trust the authorities that Java does.")
    boolean tls;

    @Option(
            names = "--tls-ca",
            paramLabel = "PEM",
            scope = ScopeType.INHERIT,
            description = "Use TLS, and trust these certificates. Default: " + AUTHORITIES_VARIABLE + ".")
    @Nullable
    Path authorities;

    @Option(
            names = "--tls-cert",
            paramLabel = "PEM",
            scope = ScopeType.INHERIT,
            description = "Use TLS, and present this client certificate.")
    @Nullable
    Path certificate;

    @Option(
            names = "--tls-key",
            paramLabel = "PEM",
            scope = ScopeType.INHERIT,
            description = "The certificate's key, if it is in another file.")
    @Nullable
    Path key;

    private static Optional<String> variable(Map<String, String> environment, String name) {
        return Optional.ofNullable(environment.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    /** Resolves a relative path in the environment variable against the installation, as the broker does. */
    public Path usersFile(Map<String, String> environment) {
        return usersFile != null
                ? usersFile
                : Path.of(System.getProperty("keelmq.home", ""))
                        .resolve(variable(environment, FILE_VARIABLE).orElse("conf/users.conf"));
    }

    public ClientSecurity resolve(Map<String, String> environment) {
        Tls settings = tlsSettings(environment);
        String name = user != null ? user : variable(environment, USER_VARIABLE).orElse(null);
        return new ClientSecurity(name, name == null ? "" : secretOf(name, environment), settings);
    }

    private @Nullable Tls tlsSettings(Map<String, String> environment) {
        if (key != null && certificate == null) {
            throw new UsageException("--tls-key goes with --tls-cert");
        }
        Path trusted = authorities != null
                ? authorities
                : variable(environment, AUTHORITIES_VARIABLE).map(Path::of).orElse(null);
        if (!tls && trusted == null && certificate == null) {
            return null;
        }
        Tls trust = trusted == null ? Tls.verified() : Tls.trusting(trusted);
        return certificate == null ? trust : trust.withCertificate(certificate, key != null ? key : certificate);
    }

    private String secretOf(String name, Map<String, String> environment) {
        if (name.isEmpty()) {
            throw new UsageException("--user needs a name");
        }
        // The secret in the environment does not apply if --user names a different user.
        boolean sameUser = variable(environment, USER_VARIABLE).orElse(name).equals(name);
        return variable(environment, SECRET_VARIABLE)
                .filter(secret -> sameUser)
                .orElseGet(() -> secretInFile(name, usersFile(environment)));
    }

    private static String secretInFile(String name, Path file) {
        String problem;
        try {
            Optional<User> found = UsersFile.read(file).find(name);
            if (found.isPresent()) {
                return found.get().secret();
            }
            problem = file + " has no such user";
        } catch (IOException e) {
            problem = e.getMessage();
        }
        throw new ToolException("the user's secret is not in " + SECRET_VARIABLE + ", and " + problem);
    }

    /** Returns the options that were given, with their values. The value of {@code --tls} is empty. */
    Map<String, String> given() {
        Map<String, String> given = new LinkedHashMap<>();
        BiConsumer<String, @Nullable Object> add =
                (name, value) -> Optional.ofNullable(value).ifPresent(set -> given.put(name, set.toString()));
        add.accept("--user", user);
        add.accept("--users-file", usersFile);
        add.accept("--tls", tls ? "" : null);
        add.accept("--tls-ca", authorities);
        add.accept("--tls-cert", certificate);
        add.accept("--tls-key", key);
        return given;
    }
}
