package io.keelmq.client;

import io.keelmq.client.internal.connection.SecuritySettings;
import io.keelmq.client.internal.connection.TlsFiles;
import io.keelmq.protocol.internal.Address;
import io.keelmq.protocol.internal.compression.MessageBody;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What all clients are told. One thread.
 *
 * @param <B> the kind of builder
 */
public abstract class ClientBuilder<B extends ClientBuilder<B>> {
    private final List<Address> nameServers;
    private Duration requestTimeout = Duration.ofSeconds(10);

    private SecuritySettings.@Nullable Credentials user;
    private @Nullable TlsFiles tls;
    private int maxInflatedBytes = MessageBody.DEFAULT_MAX_INFLATED_BYTES;

    ClientBuilder(String nameService) {
        nameServers = Address.parseList(nameService);
    }

    /** How long to wait for each answer, beside the time of a long poll. Default: 10 s. */
    public B requestTimeout(Duration value) {
        requestTimeout = Preconditions.positive("the request timeout", value);
        return self();
    }

    /** Signs each request as this user; RocketMQ calls the two access key and secret key. The secret is never sent. */
    public B credentials(String name, String secret) {
        user = new SecuritySettings.Credentials(name, secret);
        return self();
    }

    /** Speaks TLS. Files that are not usable are a {@link KeelException} when the client is made. Default: plain TCP. */
    public B tls(Tls value) {
        tls = value.files();
        return self();
    }

    /** The most that a compressed body may grow to; reading a larger one throws {@link KeelException}. Default: 16 MiB. */
    public B maxInflatedBytes(int value) {
        if (value < 1 || value > 1 << 30) {
            throw new IllegalArgumentException("maxInflatedBytes must be from 1 to " + (1 << 30) + ", but is " + value);
        }
        maxInflatedBytes = value;
        return self();
    }

    @SuppressWarnings("unchecked") // only this package's builders extend it
    final B self() {
        return (B) this;
    }

    final ClientFactory factory() {
        return new ClientFactory(nameServers, requestTimeout, new SecuritySettings(user, tls), maxInflatedBytes);
    }
}
