package io.keelmq.replication.internal;

import static java.util.Objects.requireNonNull;

import io.keelmq.common.internal.tls.HostTrustManager;
import io.keelmq.common.internal.tls.TlsContexts;
import io.keelmq.common.internal.tls.TlsIdentity;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.X509ExtendedTrustManager;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.thirdparty.io.grpc.util.AdvancedTlsX509KeyManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets up mutual TLS between the nodes if certificates are configured, and reloads renewed certificates. */
final class PeerTls {
    private static final Logger LOG = LoggerFactory.getLogger(PeerTls.class);

    private final ReplicaSetConfig.@Nullable TlsFiles files;
    private final AdvancedTlsX509KeyManager own = new AdvancedTlsX509KeyManager();
    private volatile @Nullable X509ExtendedTrustManager trustManager;

    PeerTls(ReplicaSetConfig.@Nullable TlsFiles files) throws IOException {
        this.files = files;
        if (files != null) {
            load(files);
        }
    }

    Parameters parameters() {
        Parameters parameters = new Parameters();
        if (files != null) {
            GrpcConfigKeys.TLS.setConf(
                    parameters, new GrpcTlsConfig(own, new HostTrustManager(() -> requireNonNull(trustManager)), true));
        }
        return parameters;
    }

    /** Reloads the files. Only new connections use the new certificates. */
    void renew() {
        try {
            if (files != null) {
                load(files);
            }
        } catch (IOException e) { // the files may be half written
            LOG.debug("Keeping the previous certificates: {}", e.getMessage());
        }
    }

    private void load(ReplicaSetConfig.TlsFiles from) throws IOException {
        TlsIdentity identity = TlsIdentity.read(from.certificate(), from.key());
        // Do not trust the issuers in the node's own chain: a public CA issues certificates to anybody.
        Path authorities = from.authorities();
        List<X509Certificate> trusted =
                authorities == null ? List.of(identity.certificate()) : TlsContexts.certificatesIn(authorities);
        trustManager = TlsContexts.jdkTrustManager(trusted);
        own.updateIdentityCredentials(identity.chain().toArray(X509Certificate[]::new), identity.key());
    }
}
