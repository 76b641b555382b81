package io.keelmq.broker.internal.config;

import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.message.internal.Host;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Holds the addresses on which a broker listens, and those that it gives to clients. Port 0 stands for any free port.
 *
 * @param storeAddress {@code brokerIP1}, which is part of offset ids
 * @param advertisedHost the host that routes give to clients
 * @param advertisedPort 0 for the port that is bound
 * @param brokerPort the VIP port lies two below it
 */
public record Listeners(
        InetAddress bindAddress,
        InetAddress storeAddress,
        String advertisedHost,
        int advertisedPort,
        int brokerPort,
        int nameServicePort,
        List<ExtraListener> extra,
        Http http) {

    /**
     * The listener of the console, the API and the metrics.
     *
     * @param allowedHosts the host names, in lower case, that requests may use besides addresses and localhost
     */
    public record Http(InetAddress bindAddress, int port, Set<String> allowedHosts) {}

    public static Listeners onLoopback(int brokerPort, int nameServicePort, int httpPort) {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        return new Listeners(
                loopback,
                loopback,
                loopback.getHostAddress(),
                0,
                brokerPort,
                nameServicePort,
                List.of(),
                new Http(loopback, httpPort, Set.of()));
    }

    public Listeners withPorts(int broker, int nameService, int httpPort) {
        return new Listeners(
                bindAddress,
                storeAddress,
                advertisedHost,
                advertisedPort,
                broker,
                nameService,
                extra,
                new Http(http.bindAddress(), httpPort, http.allowedHosts()));
    }

    public Endpoint advertised() {
        return new Endpoint(advertisedHost, advertisedPort > 0 ? advertisedPort : brokerPort);
    }

    /** The address that routes give to the clients of each listener, the usual one first. */
    public List<String> addresses() {
        return Stream.concat(Stream.of(advertised()), extra.stream().map(ExtraListener::advertised))
                .map(Endpoint::toString)
                .toList();
    }

    public Host storeHost() {
        return Host.of(new InetSocketAddress(storeAddress, advertised().port()));
    }

    /** The {@code host:port} of the name service, for display. */
    public String nameService() {
        return NetUtil.toSocketAddressString(advertisedHost, nameServicePort);
    }

    /** The {@code host:port} of the console, for display. */
    public String console() {
        InetAddress bound = http.bindAddress();
        return NetUtil.toSocketAddressString(
                bound.equals(bindAddress) || bound.isAnyLocalAddress() ? advertisedHost : bound.getHostAddress(),
                http.port());
    }

    /** Whether another machine could connect. */
    public boolean isExposed() {
        return !bindAddress.isLoopbackAddress()
                || !http.bindAddress().isLoopbackAddress()
                || extra.stream()
                        .anyMatch(listener -> !listener.bound().getAddress().isLoopbackAddress());
    }
}
