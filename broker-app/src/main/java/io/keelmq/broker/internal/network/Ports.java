package io.keelmq.broker.internal.network;

import io.keelmq.message.internal.Host;
import io.netty.channel.Channel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** The three ports of a broker, as bound. */
public record Ports(int broker, int nameService) {
    /** Clients work the VIP port out for themselves. */
    private static final int VIP_DISTANCE = 2;

    private static final int FREE_PAIR_ATTEMPTS = 50;

    public int vip() {
        return broker - VIP_DISTANCE;
    }

    /** Port 0 stands for a free one. The exception's message is fit for the operator. */
    public static Ports bind(Server server, InetAddress address, int broker, int nameService) throws IOException {
        int boundNameService = bind(server, address, nameService, "the name service's port", "namesrvListenPort");
        for (int attempt = 1; ; attempt++) {
            Ports ports = new Ports(bind(server, address, broker, "the broker's port", "listenPort"), boundNameService);
            if (ports.vip() < 1) {
                throw new IOException("listenPort must be at least 3, as the VIP port lies 2 below it");
            }
            try {
                bind(server, address, ports.vip(), "the VIP port, 2 below the broker's", "listenPort");
                return ports;
            } catch (IOException taken) {
                if (broker != 0 || attempt == FREE_PAIR_ATTEMPTS) {
                    throw taken;
                }
                server.unbind(new InetSocketAddress(address, ports.broker()));
            }
        }
    }

    private static int bind(Server server, InetAddress address, int port, String role, String key) throws IOException {
        return bind(wanted -> server.bind(wanted, null), new InetSocketAddress(address, port), role, key);
    }

    public static void bindExtra(Server server, Listener listener) throws IOException {
        bind(
                wanted -> server.bind(wanted, listener.advertised().toString()),
                listener.bound(),
                "an extra listener",
                "extraListeners");
    }

    /** Returns the port that was bound. */
    public static int bindHttp(Server server, InetAddress address, int port, Consumer<Channel> http)
            throws IOException {
        return bind(
                wanted -> server.bindOther(wanted, http),
                new InetSocketAddress(address, port),
                "the console's port",
                "httpListenPort");
    }

    private interface Binding {
        int bind(InetSocketAddress wanted) throws IOException;
    }

    private static int bind(Binding binding, InetSocketAddress wanted, String role, String key) throws IOException {
        try {
            return binding.bind(wanted);
        } catch (IOException e) {
            String cause = String.valueOf(e.getMessage()).replaceFirst("^bind\\(\\.\\.\\) failed.*?: ", "");
            String mend = cause.contains("in use")
                    ? "Stop the program that has it, or set " + key + " to another port."
                    : "Check that bindAddress is an address of this machine, and that this user may open the port that "
                            + key + " sets.";
            throw new IOException("Cannot listen on %s (%s): %s. %s".formatted(Host.of(wanted), role, cause, mend), e);
        }
    }
}
