package io.keelmq.remoting.internal;

import static java.util.Objects.requireNonNull;

import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.transport.internal.ListenPort;
import io.keelmq.transport.internal.NetworkServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Opens the ports on which RocketMQ's clients expect a broker and a name server, and gives their connections to the front end. */
public final class RemotingPorts {
    /** Clients compute the VIP port themselves, as this much below the broker's. */
    private static final int VIP_DISTANCE = 2;

    private static final int FREE_PAIR_ATTEMPTS = 50;

    private final NetworkServer server;
    private volatile @Nullable RemotingFrontend frontend;

    public RemotingPorts(NetworkServer server) {
        this.server = server;
    }

    public static int vipPortOf(int brokerPort) {
        return brokerPort - VIP_DISTANCE;
    }

    /** Returns the port that was bound. Here and below, port 0 stands for a free one, and an error is meant for the operator. */
    public int bindNameService(InetAddress address, int port) throws IOException {
        return bind(new InetSocketAddress(address, port), "the name service's port", "namesrvListenPort", null);
    }

    /** Binds the broker's port and the VIP port, and returns the former. */
    public int bindBroker(InetAddress address, int port) throws IOException {
        for (int attempt = 1; ; attempt++) {
            int bound = bind(new InetSocketAddress(address, port), "the broker's port", "listenPort", null);
            if (vipPortOf(bound) < 1) {
                throw new IOException("listenPort must be at least 3, as the VIP port lies 2 below it");
            }
            try {
                bind(
                        new InetSocketAddress(address, vipPortOf(bound)),
                        "the VIP port, 2 below the broker's",
                        "listenPort",
                        null);
                return bound;
            } catch (IOException taken) {
                if (port != 0 || attempt == FREE_PAIR_ATTEMPTS) {
                    throw taken;
                }
                server.unbind(new InetSocketAddress(address, bound));
            }
        }
    }

    /** Binds a further port, whose clients get routes with an address of their own. */
    public void bindExtra(InetSocketAddress address, Endpoint advertised) throws IOException {
        bind(address, "an extra listener", "extraListeners", advertised.toString());
    }

    private int bind(InetSocketAddress address, String purpose, String setting, @Nullable String advertised)
            throws IOException {
        return server.bind(
                new ListenPort(address, purpose, setting),
                socket -> requireNonNull(frontend).accept(socket, advertised));
    }

    /** Gives all later connections to this front end. Call it before the server starts to accept. */
    public void serve(RemotingFrontend next) {
        frontend = next;
    }
}
