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
 * Where a broker listens, and where it sends its clients. A port of 0 stands for a free one.
 *
 * @param storeAddress {@code brokerIP1}, which is part of offset ids
 * @param advertisedHost what routes tell clients
 * @param advertisedPort 0 for the one that is bound
 * @param brokerPort the VIP port lies two below it
 */
public record Listeners(
        InetAddress bindAddress,
        InetAddress storeAddress,
        String advertisedHost,
        int advertisedPort,
        int brokerPort,
        int nameServicePort,
        List<Listener> extra,
        Http http) {

    /**
     * The listener of the console, the API and the metrics.
     *
     * @param allowedHosts the names, in lower case, under which it answers beside addresses and localhost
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

    /** What routes say to the clients of each listener, the usual one first. */
    public List<String> addresses() {
        return Stream.concat(Stream.of(advertised()), extra.stream().map(Listener::advertised))
                .map(Endpoint::toString)
                .toList();
    }

    public Host storeHost() {
        return Host.of(new InetSocketAddress(storeAddress, advertised().port()));
    }

    /** For people: {@code host:port} of the name service. */
    public String nameService() {
        return NetUtil.toSocketAddressString(advertisedHost, nameServicePort);
    }

    /** For people: {@code host:port} of the console. */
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
