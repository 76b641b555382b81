package io.keelmq.broker.internal.settings;

import io.keelmq.broker.internal.config.ExtraListener;
import io.keelmq.broker.internal.config.Listeners;
import io.keelmq.broker.internal.config.SecurityConfig;
import io.keelmq.broker.internal.settings.ValueType.Choice;
import io.keelmq.common.internal.file.PrivateFile;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.common.internal.tls.TlsIdentity;
import io.keelmq.common.internal.users.UsersFile;
import io.keelmq.core.internal.security.AuthenticationConfig;
import io.keelmq.transport.internal.CertificateConfig;
import io.keelmq.transport.internal.TlsDetector;
import io.netty.handler.ssl.ClientAuth;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Declares and validates the authentication and TLS settings. It also reads the files that they name, so that {@code
 * --check} finds every problem that would stop the start.
 */
record SecuritySettings(SettingValues values, Path installation, ValidationReport report) {
    static final SettingSection SECTION = new SettingSection("Security");

    private static final ValueType<Path> FILE = new ValueType.File();

    private static final Setting<Boolean> ACL = SECTION.add(
            "aclEnable",
            SettingSection.FLAG,
            false,
            "Every request must be signed by a user from `usersFile` who has the permission for it.");
    private static final Setting<Boolean> AUTHENTICATION = SECTION.add(
            "authenticationEnabled",
            SettingSection.FLAG,
            false,
            "RocketMQ 5's key. `true` has the effect of `aclEnable`.");
    private static final Setting<Boolean> AUTHORIZATION = SECTION.add(
            "authorizationEnabled",
            SettingSection.FLAG,
            false,
            "RocketMQ 5's key. `true` has the effect of `aclEnable`.");
    static final Setting<Path> USERS_FILE = SECTION.add(
            "usersFile",
            FILE,
            Path.of("conf/users.conf"),
            "Users, secrets and rules. Only the file's owner and group may have access to it.");
    private static final Setting<Path> AUDIT_LOG = SECTION.add(
            "auditLogFile",
            FILE,
            null,
            "The log of denied requests and administrative changes. Unset, `keel/audit.log` in the store.");
    private static final Setting<Integer> SEND_RATE = SECTION.add(
            "maxSendRatePerUser",
            new ValueType.WholeNumber(1, 999_999_999),
            null,
            "Messages per second for each user without a `sendRate`. Unset, there is no limit.");
    static final Setting<Boolean> ALLOW_UNAUTHENTICATED = SECTION.add(
            "allowUnauthenticatedAccess",
            SettingSection.FLAG,
            false,
            "Lets the broker listen beyond the loopback without `aclEnable`.");
    private static final Setting<TlsDetector.Mode> TLS_MODE = SECTION.add(
            "tls.server.mode",
            new Choice<>(List.of(TlsDetector.Mode.values())),
            null,
            "`permissive` accepts TLS and plain connections on the same ports. Unset, `enforcing` if there is a certificate.");
    private static final Setting<Path> CERTIFICATE =
            SECTION.add("tls.server.certPath", FILE, null, "The broker's certificate chain, in PEM.");
    private static final Setting<Path> KEY = SECTION.add(
            "tls.server.keyPath",
            FILE,
            null,
            "The unencrypted private key, in PEM. Unset, it is read from the certificate file.");
    private static final Setting<String> CLIENT_CERTIFICATES = SECTION.add(
            "tls.server.need.client.auth",
            new Choice<>(List.of("none", "optional", "require")),
            "none",
            "Whether clients must present a certificate.");
    private static final Setting<Path> TRUSTED_CERTIFICATES =
            SECTION.add("tls.server.trustCertPath", FILE, null, "The CA certificates for client certificates, in PEM.");

    /** An operator who turns on one of these client-side flags expects the listeners to use TLS too. */
    static final List<Setting<Boolean>> CLIENT_TLS_FLAGS = List.of(
            SECTION.add(
                    "tls.enable",
                    SettingSection.FLAG,
                    false,
                    "The broker registers with other name servers over TLS. It needs a certificate of its own."),
            SECTION.add("useTLS", SettingSection.FLAG, false, "Another name for `tls.enable`."));

    SecurityConfig config(Listeners listeners, Path storeRoot) {
        SecurityConfig config = new SecurityConfig(users(storeRoot), certificate(listeners));
        CertificateConfig certificate = config.certificate();
        boolean enforcing = certificate != null && certificate.mode() == TlsDetector.Mode.ENFORCING;
        if (listeners.isExposed() && config.users() == null) {
            reportOpenAccess();
        } else if (listeners.isExposed() && !enforcing) {
            report.warn(
                    "TLS is not enforced, so whoever can watch the network can read messages, repeat signed requests and learn the secrets that are used for the console. Set tls.server.certPath");
        }
        return config;
    }

    static Map<String, String> derived(SecurityConfig config) {
        AuthenticationConfig users = config.users();
        CertificateConfig certificate = config.certificate();
        return Map.of(
                ACL.key(), Boolean.toString(users != null),
                TLS_MODE.key(), (certificate == null ? TlsDetector.Mode.DISABLED : certificate.mode()).toString());
    }

    private void reportOpenAccess() {
        String state = NetworkSettings.describeExposure(values)
                + ", and there is no authentication: whoever can reach the ports can send, consume and change topics";
        if (values.get(ALLOW_UNAUTHENTICATED)) {
            report.warn(state);
        } else {
            report.error(state + ". Set aclEnable=true (see docs/security.md) or, on a network that you trust, "
                    + ALLOW_UNAUTHENTICATED.key() + "=true");
        }
    }

    private @Nullable AuthenticationConfig users(Path storeRoot) {
        Setting<Boolean> turnedOn = Stream.of(ACL, AUTHENTICATION, AUTHORIZATION)
                .filter(values::get)
                .findFirst()
                .orElse(null);
        if (turnedOn == null) {
            Stream.of(AUDIT_LOG, SEND_RATE)
                    .filter(setting -> values.given(setting).isPresent())
                    .forEach(
                            setting -> report.warn(values.describe(setting) + " has no effect, as aclEnable is false"));
            if (values.given(USERS_FILE)
                    .filter(file -> !file.equals(USERS_FILE.defaultValue()))
                    .isPresent()) {
                report.warn(values.describe(USERS_FILE) + " is set, but aclEnable is false, so clients need no user");
            }
            return null;
        }
        Path file = installation.resolve(values.get(USERS_FILE));
        String describe = values.describe(turnedOn) + " is true, but ";
        try {
            if (!Files.exists(file) || UsersFile.read(file).users().isEmpty()) {
                report.error(
                        describe + "there are no users in " + file
                                + " (usersFile). Add one with 'bin/admin.sh user add NAME --role admin', or RocketMQ's with 'bin/admin.sh user import plain_acl.yml'");
            }
        } catch (IOException e) {
            report.error(describe + e.getMessage());
        }
        return new AuthenticationConfig(
                file,
                path(AUDIT_LOG).orElse(storeRoot.resolve("keel").resolve("audit.log")),
                values.given(SEND_RATE).orElse(0));
    }

    private Optional<Path> path(Setting<Path> setting) {
        return values.given(setting).map(installation::resolve);
    }

    private @Nullable CertificateConfig certificate(Listeners listeners) {
        Path file = path(CERTIFICATE).orElse(null);
        TlsDetector.Mode mode =
                values.given(TLS_MODE).orElse(file == null ? TlsDetector.Mode.DISABLED : TlsDetector.Mode.ENFORCING);
        ClientAuth clients = ClientAuth.valueOf(values.get(CLIENT_CERTIFICATES).toUpperCase(Locale.ROOT));
        if (file == null || mode == TlsDetector.Mode.DISABLED) {
            reportSettingsThatNeedTls(
                    mode, clients, file == null ? CERTIFICATE.key() + " is not set" : TLS_MODE.key() + " is disabled");
            return null;
        }
        if (clients != ClientAuth.NONE && path(TRUSTED_CERTIFICATES).isEmpty()) {
            report.error(values.describe(CLIENT_CERTIFICATES) + " needs " + TRUSTED_CERTIFICATES.key());
        } else if (clients == ClientAuth.REQUIRE && mode == TlsDetector.Mode.PERMISSIVE) {
            report.warn(
                    values.describe(TLS_MODE) + " is permissive, so plain connections get in without a certificate");
        }
        var certificate = new CertificateConfig(
                mode,
                file,
                path(KEY).orElse(file),
                clients,
                path(TRUSTED_CERTIFICATES).orElse(null));
        try {
            TlsIdentity identity = certificate.readIdentity();
            certificate.contextFor(identity);
            if (!PrivateFile.isPrivate(certificate.keyFile())) {
                report.warn("users other than its owner and its group can read or write the private key in "
                        + certificate.keyFile());
            }
            Stream.concat(
                            Stream.of(listeners.advertised()),
                            listeners.extra().stream().map(ExtraListener::advertised))
                    .map(Endpoint::host)
                    .distinct()
                    .filter(host -> !identity.isFor(host))
                    .forEach(
                            host -> report.warn(
                                    "clients are sent to " + host + ", but the certificate in " + file
                                            + " does not cover that host, so clients that verify it will fail. Put one of its names into advertisedAddress"));
        } catch (IOException e) {
            report.error(values.describe(CERTIFICATE) + " is set, but " + e.getMessage());
        }
        return certificate;
    }

    private void reportSettingsThatNeedTls(TlsDetector.Mode mode, ClientAuth clients, String cause) {
        List<Setting<?>> needTls =
                new ArrayList<>(CLIENT_TLS_FLAGS.stream().filter(values::get).toList());
        if (mode == TlsDetector.Mode.ENFORCING) {
            needTls.add(TLS_MODE);
        } else if (mode == TlsDetector.Mode.PERMISSIVE) { // RocketMQ's default, for which it generates a certificate
            report.warn(values.describe(TLS_MODE) + " is permissive, but " + cause + ", so there is no TLS");
        }
        if (clients != ClientAuth.NONE) {
            needTls.add(CLIENT_CERTIFICATES);
        }
        if (values.given(KEY).isPresent() && values.given(CERTIFICATE).isEmpty()) {
            needTls.add(KEY);
        }
        needTls.forEach(setting -> report.error(values.describe(setting) + " is " + values.show(setting) + ", but "
                + cause + ", so there would be no TLS"));
    }
}
