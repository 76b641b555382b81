package io.keelmq.broker.internal.settings;

import static io.keelmq.broker.internal.settings.SettingsTable.BIND_ADDRESS;
import static io.keelmq.broker.internal.settings.SettingsTable.HTTP_PORT;
import static io.keelmq.broker.internal.settings.SettingsTable.LISTEN_PORT;
import static io.keelmq.broker.internal.settings.SettingsTable.NAME_SERVICE_PORT;
import static io.keelmq.broker.internal.settings.SettingsTable.STORE_ADDRESS;

import io.keelmq.broker.internal.config.ExtraListener;
import io.keelmq.broker.internal.config.Listeners;
import io.keelmq.common.internal.net.Endpoint;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Validates the network settings against each other, and chooses the address that the broker advertises to clients. */
final class NetworkSettings {
    private static final int VIP_PORT_DISTANCE = 2;

    private NetworkSettings() {}

    static Listeners listeners(SettingValues values, ValidationReport report) {
        checkPorts(values, report);
        InetAddress bound = values.get(BIND_ADDRESS);
        InetAddress storeAddress = storeAddress(values, report);
        Endpoint advertised = values.given(SettingsTable.ADVERTISED_ADDRESS)
                .orElseGet(() -> new Endpoint(hostOf(storeAddress, values), 0));
        List<ExtraListener> extra = values.given(SettingsTable.EXTRA_LISTENERS).orElse(List.of());
        Set<String> httpHosts =
                new TreeSet<>(values.given(SettingsTable.HTTP_HOSTS).orElse(Set.of()));
        if (isName(advertised.host())) {
            httpHosts.add(advertised.host());
        }
        if (values.given(SettingsTable.ADVERTISED_ADDRESS)
                        .filter(NetworkSettings::isWildcard)
                        .isPresent()
                || extra.stream().map(ExtraListener::advertised).anyMatch(NetworkSettings::isWildcard)) {
            report.error(
                    "advertisedAddress and extraListeners must send clients to an address that they can connect to, not to 0.0.0.0");
        }
        return new Listeners(
                bound,
                storeAddress,
                advertised.host(),
                advertised.port(),
                values.get(LISTEN_PORT),
                values.get(NAME_SERVICE_PORT),
                extra,
                new Listeners.Http(
                        values.given(SettingsTable.HTTP_ADDRESS).orElse(bound), values.get(HTTP_PORT), httpHosts));
    }

    private static boolean isWildcard(Endpoint endpoint) {
        return Set.of("0.0.0.0", "::").contains(endpoint.host());
    }

    private static boolean isName(String host) {
        return !host.contains(":") && !host.matches("[0-9.]+");
    }

    /** Advertises a host name as the name, not as its address, because certificates are issued for names. */
    private static String hostOf(InetAddress storeAddress, SettingValues values) {
        String written = values.text(STORE_ADDRESS).toLowerCase(Locale.ROOT);
        return values.given(STORE_ADDRESS).equals(Optional.of(storeAddress)) && isName(written)
                ? written
                : storeAddress.getHostAddress();
    }

    /** Names the setting that makes the broker listen beyond loopback, as the start of a message. */
    static String describeExposure(SettingValues values) {
        Setting<?> setting = !values.get(BIND_ADDRESS).isLoopbackAddress()
                ? BIND_ADDRESS
                : values.given(SettingsTable.HTTP_ADDRESS)
                                .filter(address -> !address.isLoopbackAddress())
                                .isPresent()
                        ? SettingsTable.HTTP_ADDRESS
                        : SettingsTable.EXTRA_LISTENERS;
        return values.describe(setting) + " is " + values.show(setting);
    }

    private static void checkPorts(SettingValues values, ValidationReport report) {
        int listenPort = values.get(LISTEN_PORT);
        Map<Integer, String> taken = new HashMap<>();
        taken.put(listenPort, values.describe(LISTEN_PORT));
        taken.put(listenPort - VIP_PORT_DISTANCE, "the VIP port, two below " + values.describe(LISTEN_PORT));
        for (Setting<Integer> port : List.of(NAME_SERVICE_PORT, HTTP_PORT)) {
            String other = taken.put(values.get(port), values.describe(port));
            if (other != null) {
                report.error(values.describe(port) + " is " + values.get(port) + ", and so is " + other
                        + "; each needs a port of its own");
            }
        }
    }

    private static InetAddress storeAddress(SettingValues values, ValidationReport report) {
        InetAddress bound = values.get(BIND_ADDRESS);
        InetAddress given = values.given(STORE_ADDRESS).orElse(null);
        if (given == null) {
            return bound.isAnyLocalAddress()
                    ? guess(
                            values.given(SettingsTable.ADVERTISED_ADDRESS).isPresent()
                                    ? new ValidationReport()
                                    : report)
                    : bound;
        }
        String describe = values.describe(STORE_ADDRESS) + " is " + given.getHostAddress();
        if (given.isAnyLocalAddress() || given.isMulticastAddress()) {
            report.error(describe + "; allowed: an address that clients can connect to. "
                    + "To listen on all interfaces, set bindAddress");
        } else if (bound.isLoopbackAddress() && !given.equals(bound)) {
            String fix = "To serve other machines, set bindAddress=0.0.0.0";
            if (values.given(BIND_ADDRESS).isEmpty()) {
                // The file is probably RocketMQ's, which listens on all interfaces. Doing that unasked would be unsafe.
                report.warn(describe + ", but KeelMQ listens on 127.0.0.1 only, so clients are sent there. " + fix);
                return bound;
            }
            report.warn(describe + ", but bindAddress is " + bound.getHostAddress()
                    + ", so clients fail unless something forwards the ports. " + fix);
        }
        return given;
    }

    private static InetAddress guess(ValidationReport report) {
        InetAddress guess = InetAddress.getLoopbackAddress();
        try {
            guess = NetworkInterface.networkInterfaces()
                    .filter(NetworkSettings::isExternal)
                    .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
                    .flatMap(NetworkInterface::inetAddresses)
                    .filter(address -> !address.isLinkLocalAddress())
                    .min(Comparator.comparing(address -> !(address instanceof Inet4Address)))
                    .orElse(guess);
        } catch (SocketException e) {
            report.warn("the network interfaces cannot be listed: " + e.getMessage());
        }
        report.warn("brokerIP1 is not set, so clients are sent to " + guess.getHostAddress()
                + ". Set it if they reach this machine by another address, as from outside a container");
        return guess;
    }

    private static boolean isExternal(NetworkInterface candidate) {
        try {
            return candidate.isUp()
                    && !candidate.isLoopback()
                    && Stream.of("docker", "br-", "veth", "virbr", "cni").noneMatch(candidate.getName()::startsWith);
        } catch (SocketException gone) {
            return false;
        }
    }
}
