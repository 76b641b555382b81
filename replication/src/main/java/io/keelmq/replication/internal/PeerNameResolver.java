package io.keelmq.replication.internal;

import static java.util.Objects.requireNonNull;

import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.core.internal.cluster.Peer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.ratis.thirdparty.io.grpc.EquivalentAddressGroup;
import org.apache.ratis.thirdparty.io.grpc.NameResolver;
import org.apache.ratis.thirdparty.io.grpc.NameResolverProvider;
import org.apache.ratis.thirdparty.io.grpc.NameResolverRegistry;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.StatusOr;
import org.jspecify.annotations.Nullable;

/**
 * Resolves peers' host names that gRPC rejects because {@link URI} does, such as Docker Compose's names with
 * underscores. Such an address gets its own URI scheme, by which gRPC selects this resolver.
 */
final class PeerNameResolver extends NameResolver {
    private static final String SCHEME = "keelmq";
    private static final String PREFIX = SCHEME + ":///";

    static {
        NameResolverRegistry.getDefaultRegistry().register(new Provider());
    }

    private final Endpoint peer;
    private final Args args;
    private volatile @Nullable Listener2 listener;

    private PeerNameResolver(Endpoint peer, Args args) {
        this.peer = peer;
        this.args = args;
    }

    /** The peer's address as Ratis stores it and hands it to gRPC. */
    static String targetOf(Peer peer) {
        return (isStandard(peer.hostAndPort()) ? "" : PREFIX) + peer.hostAndPort();
    }

    static Endpoint endpointOf(String target) {
        String address = target.startsWith(PREFIX) ? target.substring(PREFIX.length()) : target;
        int colon = address.lastIndexOf(':');
        return new Endpoint(
                address.substring(0, colon).replaceAll("[\\[\\]]", ""), Integer.parseInt(address.substring(colon + 1)));
    }

    /** Whether {@link URI} parses it as a host and a port. */
    private static boolean isStandard(String authority) {
        return URI.create("//" + authority).getHost() != null;
    }

    /** TLS uses this as the peer's host name. It has no port, because gRPC could not split the port off. */
    @Override
    public String getServiceAuthority() {
        return peer.host();
    }

    @Override
    public void start(Listener2 newListener) {
        listener = newListener;
        refresh();
    }

    @Override
    public void refresh() {
        Listener2 target = requireNonNull(listener);
        requireNonNull(args.getOffloadExecutor()).execute(() -> {
            try {
                List<EquivalentAddressGroup> addresses = Stream.of(InetAddress.getAllByName(peer.host()))
                        .map(address -> new EquivalentAddressGroup(new InetSocketAddress(address, peer.port())))
                        .toList();
                target.onResult(ResolutionResult.newBuilder()
                        .setAddressesOrError(StatusOr.fromValue(addresses))
                        .build());
            } catch (UnknownHostException e) {
                target.onError(Status.UNAVAILABLE
                        .withDescription("Unable to resolve host " + peer.host())
                        .withCause(e));
            }
        });
    }

    @Override
    public void shutdown() {}

    private static final class Provider extends NameResolverProvider {
        @Override
        public @Nullable NameResolver newNameResolver(URI target, Args args) {
            return SCHEME.equals(target.getScheme()) ? new PeerNameResolver(endpointOf(target.toString()), args) : null;
        }

        @Override
        public String getDefaultScheme() {
            return SCHEME;
        }

        @Override
        protected boolean isAvailable() {
            return true;
        }

        /** The lowest, so that DNS stays the default. */
        @Override
        protected int priority() {
            return 0;
        }
    }
}
