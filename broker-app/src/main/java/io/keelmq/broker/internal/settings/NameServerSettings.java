package io.keelmq.broker.internal.settings;

import io.keelmq.broker.internal.Listeners;
import io.keelmq.broker.internal.nameservice.NameServers;
import io.keelmq.broker.internal.security.SecurityConfig;
import io.keelmq.common.internal.net.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** The settings of a broker among others. */
record NameServerSettings(SettingValues values, Path installation, ValidationReport findings) {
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
            "The user in `usersFile` as which it registers. There it must be an `admin`.");
    private static final Setting<Path> AUTHORITIES = SECTION.add(
            "tls.client.trustCertPath",
            new ValueType.File(),
            null,
            "With `tls.enable`, the authorities of those name servers' certificates, in PEM. Unset, those that Java trusts.");

    NameServers nameServers(Listeners listeners, SecurityConfig security) {
        List<Endpoint> others = values.given(NAME_SERVERS).orElse(List.of()).stream()
                .filter(server -> !isOwn(server, listeners))
                .toList();
        if (others.isEmpty()) {
            return NameServers.NONE;
        }
        if (listeners.bindAddress().isLoopbackAddress() && !others.stream().allMatch(NameServerSettings::isLoopback)) {
            // A file from RocketMQ would otherwise take its broker's place in the routes of a running cluster.
            findings.warn(
                    values.about(NAME_SERVERS)
                            + " is ignored: it names another machine, whose clients could not reach a broker on the loopback. Set bindAddress, or give clients the broker's own name service, on namesrvListenPort");
            return NameServers.NONE;
        }
        NameServers.SignedAs user = values.given(USER)
                .map(name ->
                        new NameServers.SignedAs(name, installation.resolve(values.get(SecuritySettings.USERS_FILE))))
                .orElse(null);
        SecurityConfig.Certificate own = security.certificate();
        NameServers.Trust tls = own != null
                        && SecuritySettings.TLS_WISHES.stream().anyMatch(values::get)
                ? new NameServers.Trust(
                        values.given(AUTHORITIES).map(installation::resolve).orElse(null), own.file(), own.keyFile())
                : null;
        try {
            if (user != null) {
                user.signer();
            }
            if (tls != null) {
                tls.context();
            }
        } catch (IOException e) {
            findings.error(values.about(NAME_SERVERS) + " is set, but " + e.getMessage());
        }
        return new NameServers(others, user, tls);
    }

    static boolean isLoopback(Endpoint server) {
        return server.host().matches("localhost|127\\.[0-9.]+|::1");
    }

    /** Under any other name it is asked like the rest, and knows its own broker. */
    private static boolean isOwn(Endpoint server, Listeners listeners) {
        InetAddress bound = listeners.bindAddress();
        boolean local = Set.of("localhost", "127.0.0.1").contains(server.host())
                && (bound.isAnyLocalAddress() || bound.equals(InetAddress.getLoopbackAddress()));
        return server.port() == listeners.nameServicePort()
                && (local || server.host().equals(listeners.advertisedHost()));
    }
}
