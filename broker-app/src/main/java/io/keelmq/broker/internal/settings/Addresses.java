package io.keelmq.broker.internal.settings;

import static io.keelmq.broker.internal.settings.SettingsTable.ADVERTISED_ADDRESS;
import static io.keelmq.broker.internal.settings.SettingsTable.BIND_ADDRESS;
import static io.keelmq.broker.internal.settings.SettingsTable.HTTP_PORT;
import static io.keelmq.broker.internal.settings.SettingsTable.LISTEN_PORT;
import static io.keelmq.broker.internal.settings.SettingsTable.NAME_SERVICE_PORT;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Checks the network settings against each other, and chooses the address that clients are sent to. */
final class Addresses {
    private static final int VIP_PORT_DISTANCE = 2;

    private Addresses() {}

    static void check(Values values, Findings findings) {
        int listenPort = values.get(LISTEN_PORT);
        Map<Integer, String> taken = new HashMap<>();
        taken.put(listenPort, values.about(LISTEN_PORT));
        taken.put(listenPort - VIP_PORT_DISTANCE, "the VIP port, two below " + values.about(LISTEN_PORT));
        for (Setting<Integer> port : List.of(NAME_SERVICE_PORT, HTTP_PORT)) {
            String other = taken.put(values.get(port), values.about(port));
            if (other != null) {
                findings.error(values.about(port) + " is " + values.get(port) + ", and so is " + other
                        + "; each needs a port of its own");
            }
        }
        if (!values.get(BIND_ADDRESS).isLoopbackAddress()) {
            findings.warn(values.about(BIND_ADDRESS) + " is " + values.show(BIND_ADDRESS) + ", and there is no "
                    + "authentication: whoever can reach the ports can send, consume and change topics");
        }
    }

    static InetAddress advertised(Values values, Findings findings) {
        InetAddress bound = values.get(BIND_ADDRESS);
        InetAddress given = values.given(ADVERTISED_ADDRESS).orElse(null);
        if (given == null) {
            return bound.isAnyLocalAddress() ? guess(findings) : bound;
        }
        String about = values.about(ADVERTISED_ADDRESS) + " is " + given.getHostAddress();
        if (given.isAnyLocalAddress() || given.isMulticastAddress()) {
            findings.error(about + "; allowed: an address that clients can connect to. "
                    + "To listen on all interfaces, set bindAddress");
        } else if (bound.isLoopbackAddress() && !given.equals(bound)) {
            String mend = "To serve other machines, set bindAddress=0.0.0.0";
            if (values.given(BIND_ADDRESS).isEmpty()) {
                // A file from RocketMQ, which listens everywhere. Opening up unasked is unsafe; this at least works.
                findings.warn(about + ", but KeelMQ listens on 127.0.0.1 only, so clients are sent there. " + mend);
                return bound;
            }
            findings.warn(about + ", but bindAddress is " + bound.getHostAddress()
                    + ", so clients fail unless something forwards the ports. " + mend);
        }
        return given;
    }

    private static InetAddress guess(Findings findings) {
        InetAddress guess = InetAddress.getLoopbackAddress();
        try {
            guess = NetworkInterface.networkInterfaces()
                    .filter(Addresses::leadsOutside)
                    .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
                    .flatMap(NetworkInterface::inetAddresses)
                    .filter(address -> !address.isLinkLocalAddress())
                    .min(Comparator.comparing(address -> !(address instanceof Inet4Address)))
                    .orElse(guess);
        } catch (SocketException e) {
            findings.warn("the network interfaces cannot be listed: " + e.getMessage());
        }
        findings.warn("brokerIP1 is not set, so clients are sent to " + guess.getHostAddress()
                + ". Set it if they reach this machine by another address, as from outside a container");
        return guess;
    }

    private static boolean leadsOutside(NetworkInterface candidate) {
        try {
            return candidate.isUp()
                    && !candidate.isLoopback()
                    && Stream.of("docker", "br-", "veth", "virbr", "cni").noneMatch(candidate.getName()::startsWith);
        } catch (SocketException gone) {
            return false;
        }
    }
}
