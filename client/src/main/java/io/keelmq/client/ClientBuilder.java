package io.keelmq.client;

import io.keelmq.client.internal.connection.SecuritySettings;
import io.keelmq.client.internal.connection.TlsFiles;
import io.keelmq.common.internal.compression.MessageBody;
import io.keelmq.common.internal.net.Address;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds the settings that every kind of client has: timeouts, credentials and TLS. Not thread-safe.
 *
 * @param <B> the concrete builder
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

    /** Sets how long to wait for each response, in addition to the wait of a long poll. Default: 10 s. */
    public B requestTimeout(Duration value) {
        requestTimeout = Preconditions.positive("the request timeout", value);
        return self();
    }

    /**
     * Signs each request as this user. RocketMQ calls the name and secret access key and secret key. The secret is
     * never sent.
     */
    public B credentials(String name, String secret) {
        user = new SecuritySettings.Credentials(name, secret);
        return self();
    }

    /** Enables TLS. Creating the client throws {@link KeelException} if the files are unusable. Default: plain TCP. */
    public B tls(Tls value) {
        tls = value.files();
        return self();
    }

    /** Limits the size of a decompressed body. Reading a larger body throws {@link KeelException}. Default: 16 MiB. */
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
