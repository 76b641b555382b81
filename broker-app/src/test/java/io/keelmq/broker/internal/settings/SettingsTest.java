package io.keelmq.broker.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.broker.internal.config.Limits;
import io.keelmq.broker.internal.config.Listeners;
import io.keelmq.broker.internal.config.SecurityConfig;
import io.keelmq.common.internal.users.User;
import io.keelmq.common.internal.users.UserRules;
import io.keelmq.common.internal.users.UsersFile;
import io.keelmq.core.internal.cluster.Peer;
import io.keelmq.core.internal.config.DeliverySwitches;
import io.keelmq.remoting.internal.nameservice.NameServerConfig;
import io.keelmq.replication.internal.ReplicaSetConfig;
import io.keelmq.store.internal.config.DeliveryPolicy;
import io.keelmq.store.internal.config.DiskLimit;
import io.keelmq.store.internal.config.FileSizes;
import io.keelmq.store.internal.config.FlushMode;
import io.keelmq.store.internal.config.FlushPolicy;
import io.keelmq.store.internal.config.RetentionPolicy;
import io.keelmq.store.internal.config.StoreConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how settings are validated, defaulted, overridden and turned into the broker's configuration. */
class SettingsTest {
    @TempDir
    Path folder;

    private SettingsResult read(String... lines) throws IOException {
        return SettingsResult.of(folder, String.join("\n", lines));
    }

    @Test
    void theShippedFileStatesTheDefaults() throws IOException {
        SettingsResult shipped = SettingsResult.of(folder, Files.readString(Path.of("../conf/broker.conf")));
        StoreConfig store = shipped.config().store();

        assertThat(shipped.effectiveLines())
                .isEqualTo(read().effectiveLines())
                .contains("bindAddress=127.0.0.1", "namesrvListenPort=9876", "listenPort=10911", "httpListenPort=8090");
        assertThat(store).isEqualTo(StoreConfig.defaults(folder.resolve("data")).with(store.storeHost()));
        assertThat(shipped.report().warnings()).isEmpty();
        assertThat(shipped.report().notes()).isEmpty();
    }

    @Test
    void everyKeyReachesTheConfiguration() throws IOException {
        SettingsResult reading = read("""
                bindAddress=127.0.0.2
                brokerIP1=127.0.0.3
                namesrvListenPort=1000
                listenPort=1004
                eventLoopThreads=3
                brokerClusterName=c
                brokerName=host.example
                brokerPermission=4
                autoCreateTopicEnable=false
                autoCreateSubscriptionGroup=TRUE
                defaultTopicQueueNums=5
                maxMessageSize=64k
                traceTopicEnable=false
                messageDelayLevel=2s  90S 3m 1d
                timerWheelEnable=false
                timerMaxDelaySec=19
                recallMessageEnable=true
                rejectTransactionMessage=true
                transactionTimeOut=21
                transactionCheckInterval=23
                transactionCheckMax=25
                enablePropertyFilter=true
                defaultMessageRequestMode=pop
                storePathRootDir=a/../b
                storePathCommitLog=/log
                mappedFileSizeCommitLog=1 MiB
                mappedFileSizeConsumeQueue=1001
                maxHashSlotNum=7
                maxIndexNum=9
                flushDiskType=sync_flush
                flushIntervalCommitLog=11
                maxUnflushedBytes=8192
                syncFlushTimeout=13
                fileReservedTime=47
                deleteWhen=16;04
                diskMaxUsedSpaceRatio=60
                maxLogBytes=2TB
                cleanFileForciblyEnable=true
                diskSpaceCleanForciblyRatio=70
                cleanResourceInterval=17
                diskSpaceWarningLevelRatio=80
                diskMinFreeBytes=1G
                """);
        StoreConfig store = new StoreConfig(
                folder.resolve("b"),
                Path.of("/log"),
                reading.config().store().storeHost(),
                new FileSizes(1 << 20, 51, 7, 9),
                new FlushPolicy(FlushMode.SYNC_FLUSH, Duration.ofMillis(11), 8192),
                new RetentionPolicy(
                        Duration.ofHours(47),
                        Set.of(4, 16),
                        ZoneId.systemDefault(),
                        2L << 40,
                        60,
                        70,
                        Duration.ofMillis(17)),
                new DiskLimit(80, 1 << 30),
                new DeliveryPolicy(
                        List.of(
                                Duration.ofSeconds(2),
                                Duration.ofSeconds(90),
                                Duration.ofMinutes(3),
                                Duration.ofDays(1)),
                        Duration.ofMillis(21),
                        Duration.ofMillis(23),
                        25));

        assertThat(store.storeHost()).hasToString("127.0.0.3:1004");
        assertThat(reading.config())
                .isEqualTo(new BrokerConfig(
                        store,
                        "c",
                        "host.example",
                        new Listeners(
                                address("127.0.0.2"),
                                address("127.0.0.3"),
                                "127.0.0.3",
                                0,
                                1004,
                                1000,
                                List.of(),
                                new Listeners.Http(address("127.0.0.2"), 8090, Set.of())),
                        SecurityConfig.OFF,
                        Limits.defaults(false),
                        NameServerConfig.NONE,
                        null,
                        false,
                        true,
                        5,
                        65_536,
                        4,
                        new DeliverySwitches(false, Duration.ofSeconds(19), true, false, true, false, true),
                        Duration.ofMillis(13),
                        3));
        assertThat(read(String.join("\n", reading.effectiveLines())).effectiveLines())
                .isEqualTo(reading.effectiveLines());
    }

    private static InetAddress address(String literal) throws IOException {
        return InetAddress.getAllByName(literal)[0];
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            flushDiskType           | SYNC                 | SYNC_FLUSH, ASYNC_FLUSH
            flushDiskType           | ''                   | SYNC_FLUSH, ASYNC_FLUSH
            autoCreateTopicEnable   | yes                  | true, false
            listenPort              | 65536                | from 3 to 65535
            httpListenPort          | -1                   | from 1 to 65535
            fileReservedTime        | 1.5                  | whole number
            fileReservedTime        | 99999999999999999999 | whole number
            mappedFileSizeCommitLog | 2G                   | from 4KiB to 2147483647
            maxLogBytes             | 999999999999999999P  | a size
            maxMessageSize          | 1,024                | a size
            deleteWhen              | 04;24                | 00 to 23
            storePathCommitLog      | /a,/b                | not several
            storePathRootDir        | ${user.home}/store   | without variables
            storePathRootDir        | ''                   | a folder
            bindAddress             | 127.1                | an IP address
            brokerName              | ../x                 | a-z
            """)
    void aBadValueNamesFileLineKeyAndWhatIsAllowed(String key, String value, String allowed) throws IOException {
        SettingsResult reading = read("# first", "", key + "=" + value);

        assertThat(reading.onlyError())
                .startsWith(reading.file() + ":3: " + key)
                .contains("allowed: ", allowed);
    }

    @Test
    void allBadValuesAreReportedAtOnce() throws IOException {
        assertThat(read("listenPort=x", "brokerId=1", "deleteWhen=y").report().errors())
                .hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "brokerRole=SYNC_MASTER",
                "brokerRole=slave",
                "brokerId=1",
                "enableDLegerCommitLog=true",
                "enableControllerMode=true",
                "inSyncReplicas=2",
                "storeType=defaultRocksDB",
                "timerRocksDBEnable=true"
            })
    void anUnsupportedRocketMqFeatureStopsTheStart(String line) throws IOException {
        assertThat(read(line).onlyError()).contains(":1: " + line.substring(0, line.indexOf('=')), "KeelMQ", "allowed");
    }

    @Test
    void tlsDemandedByAJvmOptionStopsTheStart() throws IOException {
        ProcessEnvironment tls =
                new ProcessEnvironment(folder, folder, Map.of(), Map.of("tls.server.mode", "enforcing"));

        assertThat(SettingsResult.of(read().file(), tls).onlyError()).contains("JVM option", "no TLS");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "aclEnable=true",
                "ACLENABLE=True",
                "aclEnable=ture",
                "authenticationEnabled=true",
                "authorizationEnabled=true",
                "tls.server.mode=enforcing",
                "useTLS=true",
                "tls.enable=true",
                "tls.server.need.client.auth=require",
                "tls.server.keyPath=key.pem",
                "tls.server.certPath=none.pem"
            })
    void incompleteSecuritySettingsStopTheStart(String line) throws IOException {
        assertThat(read(line).onlyError()).contains(":1: " + line.substring(0, line.indexOf('=')));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"bindAddress=192.0.2.1", "httpBindAddress=0.0.0.0", "extraListeners=0.0.0.0:1234=mq.example:4321"
            })
    void listeningBeyondLoopbackNeedsUsersOrAnExplicitOptOut(String line) throws IOException {
        assertThat(read(line).onlyError())
                .contains(line.substring(0, line.indexOf('=')), "aclEnable=true", "allowUnauthenticatedAccess=true");
        assertThat(read(line, "allowUnauthenticatedAccess=true").onlyWarning()).contains("no authentication");

        UsersFile.empty(folder.resolve("conf/users.conf"))
                .with(List.of(new User("ops", "secret", UserRules.NONE)))
                .save();
        assertThat(read(line, "aclEnable=true").onlyWarning()).contains("TLS is not enforced");
    }

    @Test
    void usersThatOthersCanReadStopTheStart() throws IOException {
        Path users = Files.writeString(folder.resolve("users.conf"), "[ops]\nsecret = hush-hush");
        Files.setPosixFilePermissions(users, PosixFilePermissions.fromString("rw-r--r--"));

        assertThat(read("aclEnable=true", "usersFile=users.conf").onlyError())
                .contains(users.toString(), "600")
                .doesNotContain("hush");
    }

    @Test
    void whatIsAdvertisedIsSeparateFromWhatIsBound() throws IOException {
        SettingsResult reading = read(
                "advertisedAddress=MQ.example:30911",
                "extraListeners=127.0.0.1:1234=a.example:1, [::1]:1235 = [::1]:2");

        assertThat(reading.config().listeners().advertised()).hasToString("mq.example:30911");
        assertThat(reading.config().store().storeHost()).hasToString("127.0.0.1:30911");
        assertThat(reading.config().listeners().extra())
                .map(extra -> extra.bound().getPort() + " " + extra.advertised())
                .containsExactly("1234 a.example:1", "1235 ::1:2");
        assertThat(read(String.join("\n", reading.effectiveLines())).effectiveLines())
                .isEqualTo(reading.effectiveLines());
        assertThat(read("brokerIP1=localhost").config().listeners().advertised())
                .hasToString("localhost:10911");
        assertThat(read("extraListeners=127.0.0.1:1234").onlyError()).contains("address:port=host:port");
    }

    @Test
    void rocketMqsDefaultFileGivesNoWarning() throws IOException {
        SettingsResult reading = read(
                "brokerClusterName = DefaultCluster",
                "brokerName = broker-a",
                "brokerId = 0",
                "deleteWhen = 04",
                "fileReservedTime = 48",
                "brokerRole = ASYNC_MASTER",
                "flushDiskType = ASYNC_FLUSH",
                "aclEnable = false");

        assertThat(reading.effectiveLines()).contains("fileReservedTime=48");
        assertThat(reading.report().warnings()).isEmpty();
    }

    @Test
    void rocketMqsOtherKeysAreNoted() throws IOException {
        SettingsResult reading = read("sendMessageThreadPoolNums=16", "timerPrecisionMs=100", "namesrvAddr=a:1;b:2");

        assertThat(reading.report().notes())
                .satisfiesExactly(
                        note -> assertThat(note).contains(":1: sendMessageThreadPoolNums", "ignored"),
                        note -> assertThat(note).contains(":2: timerPrecisionMs", "no meaning here"));
        assertThat(reading.onlyWarning()).contains(":3: namesrvAddr", "namesrvListenPort");
    }

    @Test
    void sendsAreFlushedBeforeTheResponseUnlessTheFileSaysOtherwise() throws IOException {
        assertThat(read("").effectiveLines()).contains("flushDiskType=SYNC_FLUSH");
        assertThat(read(Files.readString(Path.of("../conf/broker.conf"))).effectiveLines())
                .contains("flushDiskType=SYNC_FLUSH");
        assertThat(read("flushDiskType=ASYNC_FLUSH").effectiveLines()).contains("flushDiskType=ASYNC_FLUSH");
    }

    @Test
    void anEmbeddedBrokerIsAsynchronousOnlyOnItsTemporaryStore() {
        assertThat(EmbeddedSettings.of(Map.of(), folder)
                        .config()
                        .store()
                        .flush()
                        .mode())
                .isEqualTo(FlushMode.ASYNC_FLUSH);
        assertThat(EmbeddedSettings.of(Map.of("storePathRootDir", folder.toString()), folder)
                        .config()
                        .store()
                        .flush()
                        .mode())
                .isEqualTo(FlushMode.SYNC_FLUSH);
    }

    @ParameterizedTest
    @CsvSource({
        "flushDiskTyp, flushDiskType",
        "flushDiskTpye, flushDiskType",
        "fileReserveTime, fileReservedTime",
        "aclEnabled, aclEnable",
        "mapedFileSizeCommitLog, mappedFileSizeCommitLog"
    })
    void aMisspeltKeyStopsTheStartWithASuggestion(String typed, String meant) throws IOException {
        assertThat(read(typed + "=1").onlyError()).contains(":1: " + typed, "Did you mean " + meant + "?");
    }

    @ParameterizedTest
    @ValueSource(strings = {"zzqqzz", "password", "retentionHours", "log.retention.ms", "brokerColour", "port"})
    void aKeyThatIsCloseToNoneStopsTheStartWithoutASuggestion(String key) throws IOException {
        assertThat(read(key + "=secret").onlyError())
                .contains(":1: " + key, "not a known key")
                .doesNotContain("secret", "Did you mean");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"batchWriteKvCqSize", "tieredStorageLevel", "controllerDLegerGroup", "rmqAddressServerDomain"})
    void keysOfOtherVersionsAndPartsOfRocketMqStart(String key) throws IOException {
        assertThat(read(key + "=1").effectiveLines()).isNotEmpty();
    }

    /** After updateBrokerConfig, RocketMQ saves every field of its settings, also those that no file can set. */
    @ParameterizedTest
    @ValueSource(strings = {"isBrokerContainer", "isEnableBatchPush", "isScanAvailableNameSrv", "timerWarmEnable"})
    void keysThatRocketMqWritesIntoItsFileStart(String key) throws IOException {
        assertThat(read(key + "=false").effectiveLines()).isNotEmpty();
    }

    @Test
    void theVariablesThatKubernetesInjectsAreNotSettings() throws IOException {
        SettingsResult reading = SettingsResult.of(
                folder,
                new byte[0],
                Map.of(
                        "KEELMQ_SERVICE_HOST", "192.0.2.7",
                        "KEELMQ_SERVICE_PORT", "9876",
                        "KEELMQ_SERVICE_PORT_HTTP", "8090",
                        "KEELMQ_PORT", "tcp://192.0.2.7:9876",
                        "KEELMQ_PORT_9876_TCP", "tcp://192.0.2.7:9876",
                        "KEELMQ_PORT_9876_TCP_ADDR", "192.0.2.7",
                        "KEELMQ_HEADLESS_PORT_10911_TCP_PORT", "10911",
                        "KEELMQ_LISTEN_PORT", "tcp://192.0.2.8:10911"));

        assertThat(reading.effectiveLines()).contains("listenPort=10911");
        assertThat(reading.report().warnings()).isEmpty();
    }

    @Test
    void variablesOverrideTheFile() throws IOException {
        SettingsResult reading = SettingsResult.of(
                folder,
                "listenPort=1\nbrokerName=kept".getBytes(UTF_8),
                Map.of(
                        "KEELMQ_LISTEN_PORT",
                        "2000",
                        "KEELMQ_flushDiskType",
                        " sync_flush ",
                        "KEELMQ_BROKER_NAME",
                        "",
                        "KEELMQ_HOME",
                        "/x",
                        "KEELMQ_LOG_DIR",
                        "/y",
                        "LISTEN_PORT",
                        "3000"));

        assertThat(reading.effectiveLines()).contains("listenPort=2000", "flushDiskType=SYNC_FLUSH", "brokerName=kept");
        assertThat(reading.report().warnings()).isEmpty();
    }

    @Test
    void variablesAreValidatedLikeLines() throws IOException {
        assertThat(SettingsResult.of(folder, new byte[0], Map.of("KEELMQ_LISTEN_PORT", "x"))
                        .onlyError())
                .startsWith("KEELMQ_LISTEN_PORT: listenPort");
        assertThat(SettingsResult.of(folder, new byte[0], Map.of("KEELMQ_ACL_ENABLE", "true"))
                        .onlyError())
                .contains("no users");
        assertThat(SettingsResult.of(folder, new byte[0], Map.of("KEELMQ_FLUSH_DISC_TYPE", "x"))
                        .onlyError())
                .contains("Did you mean flushDiskType?");
        assertThat(SettingsResult.of(folder, new byte[0], Map.of("KEELMQ_IMAGE_VERSION", "7"))
                        .onlyWarning())
                .contains("KEELMQ_IMAGE_VERSION", "ignored");
    }

    @Test
    void settingsThatContradictEachOtherStopTheStart() throws IOException {
        assertThat(read("namesrvListenPort=10909").onlyError()).contains(":1: namesrvListenPort", "VIP port");
        assertThat(read("listenPort=8090").onlyError()).contains("httpListenPort (by default)", ":1: listenPort");
        assertThat(read("maxLogBytes=1M").onlyError()).contains("at least mappedFileSizeCommitLog");
        assertThat(read("storePathRootDir=broker.conf").onlyError()).contains("is a file");
        assertThat(read("brokerIP1=0.0.0.0").onlyError()).contains("set bindAddress");
    }

    @Test
    void clientsAreSentWhereTheBrokerListens() throws IOException {
        SettingsResult brought = read("brokerIP1=192.0.2.1");
        assertThat(brought.effectiveLines()).contains("bindAddress=127.0.0.1", "brokerIP1=127.0.0.1");
        assertThat(brought.onlyWarning()).contains("bindAddress=0.0.0.0");

        SettingsResult forwarded = read("brokerIP1=192.0.2.1", "bindAddress=127.0.0.1");
        assertThat(forwarded.effectiveLines()).contains("brokerIP1=192.0.2.1");
        assertThat(forwarded.onlyWarning()).contains("forwards");

        SettingsResult wildcard = read("bindAddress=0.0.0.0", "allowUnauthenticatedAccess=true");
        assertThat(wildcard.config().listeners().storeAddress().isAnyLocalAddress())
                .isFalse();
        assertThat(wildcard.report().warnings()).anyMatch(warning -> warning.contains("brokerIP1 is not set"));

        SettingsResult exposed = read("bindAddress=192.0.2.1", "allowUnauthenticatedAccess=true");
        assertThat(exposed.effectiveLines()).contains("brokerIP1=192.0.2.1");
        assertThat(exposed.onlyWarning()).contains("no authentication");
    }

    @Test
    void theRatioOfAFullDiskDecidesAloneIfOnlyItIsSet() throws IOException {
        assertThat(read("diskSpaceWarningLevelRatio=50").config().store().diskLimit())
                .isEqualTo(new DiskLimit(50, Long.MAX_VALUE));
    }

    @Test
    void unexpiredFilesAreDeletedOnlyIfThatIsEnabled() throws IOException {
        assertThat(read("diskSpaceCleanForciblyRatio=50")
                        .config()
                        .store()
                        .retention()
                        .forciblyAbovePercent())
                .isEqualTo(100);
        assertThat(read("cleanFileForciblyEnable=true")
                        .config()
                        .store()
                        .retention()
                        .forciblyAbovePercent())
                .isEqualTo(85);
    }

    @Test
    void rocketMqsDefaultStoreIsPointedOutUnlessAStoreIsSet() throws IOException {
        Path store = Files.createDirectories(folder.resolve("home/store"));

        assertThat(read().onlyWarning()).contains("storePathRootDir=" + store);
        assertThat(read("storePathRootDir=data").report().warnings()).isEmpty();
    }

    @Test
    void aMessageSizeThatNoFrameCanCarryIsPointedOut() throws IOException {
        assertThat(read("maxMessageSize=32M").onlyWarning()).contains("frame of 16MiB");
    }

    @Test
    void aDriveLetterIsPointedOut() throws IOException {
        assertThat(read("storePathRootDir=D:\\mq\\store").onlyWarning()).contains("drive", folder + "/D:/mq/store");
    }

    @Test
    void replicaSetSettingsAreReadAsPeopleTypeThem() throws IOException {
        ReplicaSetConfig group = read(
                        "raftNodeId = N2",
                        "raftPeers = n1@127.0.0.1:7001, N2 @ localhost:7002; n3@[::1]:7003,",
                        "raftMaxLogBytes=2M")
                .config()
                .replicaSet();
        assertThat(group.node()).isEqualTo("n2");
        assertThat(group.peers())
                .extracting(Peer::hostAndPort)
                .containsExactly("127.0.0.1:7001", "localhost:7002", "[::1]:7003");
        assertThat(group.listen().getPort()).isEqualTo(7002);
        assertThat(group.maxLogBytes()).isEqualTo(2 << 20);
    }

    @Test
    void anUnworkableOrUnprotectedReplicaSetIsRejected() throws IOException {
        Map.of(
                        "raftNodeId=n1",
                        "has no such node",
                        "raftPeers=n1@127.0.0.1:1",
                        "needs raftNodeId",
                        "raftNodeId=n1\nraftPeers=n1@127.0.0.1:1,n1@127.0.0.1:2",
                        "no id or address twice",
                        "raftNodeId=n1\nraftPeers=n1@127.0.0.1",
                        "id@host:port",
                        "raftNodeId=n1\nraftPeers=n1@127.0.0.1:1,n2@mq2.example:1",
                        "Set bindAddress",
                        "raftNodeId=n1\nraftPeers=n1@mq1.example:1\nbindAddress=0.0.0.0\nbrokerIP1=127.0.0.1",
                        "is set without TLS")
                .forEach((settings, cause) -> assertThatCode(
                                () -> assertThat(read(settings).report().errors())
                                        .as(settings)
                                        .anyMatch(error -> error.contains(cause)))
                        .doesNotThrowAnyException());
    }
}
