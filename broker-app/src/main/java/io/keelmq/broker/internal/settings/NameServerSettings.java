package io.keelmq.broker.internal.settings;

import io.keelmq.broker.internal.config.Listeners;
import io.keelmq.broker.internal.config.SecurityConfig;
import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.remoting.internal.nameservice.NameServerConfig;
import io.keelmq.transport.internal.CertificateConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Declares and validates the settings for registering with other name servers. */
record NameServerSettings(SettingValues values, Path installation, ValidationReport report) {
    static final SettingSection SECTION = new SettingSection("Cluster");

    private static final Setting<List<Endpoint>> NAME_SERVERS = SECTION.add(
            "namesrvAddr",
            new EndpointListType(),
            null,
            "Name servers to register with, KeelMQ's or RocketMQ's. The broker's own may be among them.");
    private static final Setting<String> USER = SECTION.add(
            "namesrvUser",
            new ValueType.Name(),
            null,
            "The user from `usersFile` who signs the registrations. The name server must know this user as an `admin`.");
    private static final Setting<Path> TRUSTED_CERTIFICATES = SECTION.add(
            "tls.client.trustCertPath",
            new ValueType.File(),
            null,
            "With `tls.enable`, the CA certificates for those name servers, in PEM. Unset, Java's trust store.");

    NameServerConfig nameServers(Listeners listeners, SecurityConfig security) {
        List<Endpoint> others = values.given(NAME_SERVERS).orElse(List.of()).stream()
                .filter(server -> !isOwn(server, listeners))
                .toList();
        if (others.isEmpty()) {
            return NameServerConfig.NONE;
        }
        if (listeners.bindAddress().isLoopbackAddress() && !others.stream().allMatch(NameServerSettings::isLoopback)) {
            // Otherwise a trial run with RocketMQ's file would replace that broker in the routes of a live cluster.
            report.warn(
                    values.describe(NAME_SERVERS)
                            + " is ignored: it names another machine, whose clients could not reach a broker on the loopback. Set bindAddress, or give clients the broker's own name service, on namesrvListenPort");
            return NameServerConfig.NONE;
        }
        NameServerConfig.SignedAs user = values.given(USER)
                .map(name -> new NameServerConfig.SignedAs(
                        name, installation.resolve(values.get(SecuritySettings.USERS_FILE))))
                .orElse(null);
        CertificateConfig own = security.certificate();
        NameServerConfig.Trust tls =
                own != null && SecuritySettings.CLIENT_TLS_FLAGS.stream().anyMatch(values::get)
                        ? new NameServerConfig.Trust(
                                values.given(TRUSTED_CERTIFICATES)
                                        .map(installation::resolve)
                                        .orElse(null),
                                own.file(),
                                own.keyFile())
                        : null;
        try {
            if (user != null) {
                user.signer();
            }
            if (tls != null) {
                tls.context();
            }
        } catch (IOException e) {
            report.error(values.describe(NAME_SERVERS) + " is set, but " + e.getMessage());
        }
        return new NameServerConfig(others, user, tls);
    }

    static boolean isLoopback(Endpoint server) {
        return server.host().matches("localhost|127\\.[0-9.]+|::1");
    }

    /**
     * Whether this is the broker's own name service. If this check misses an alias, the broker harmlessly registers
     * with itself.
     */
    private static boolean isOwn(Endpoint server, Listeners listeners) {
        InetAddress bound = listeners.bindAddress();
        boolean local = Set.of("localhost", "127.0.0.1").contains(server.host())
                && (bound.isAnyLocalAddress() || bound.equals(InetAddress.getLoopbackAddress()));
        return server.port() == listeners.nameServicePort()
                && (local || server.host().equals(listeners.advertisedHost()));
    }
}
