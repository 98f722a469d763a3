//! Object storage: MinIO and Azurite, as `.ci/buckets` starts them. Every run names a loopback endpoint and static keys.

use std::path::Path;
use std::process::Command;

use object_store::aws::AmazonS3Builder;
use object_store::azure::MicrosoftAzureBuilder;
use object_store::client::{HttpClient, HttpConnector};
use object_store::{ClientOptions, ObjectStore, ObjectStoreExt};
use serde_json::Value;

use crate::delta::assert_reads_as_deltalake_does;
use crate::faulty_proxy::{Fault, Proxy, at_first};
use crate::support::{Folder, Run};
use crate::urls::write_large_csv;
use crate::web::{answer, stand_in};

/// `testsecret`, in Base64.
const AZURE_KEY: &str = "dGVzdHNlY3JldA==";

#[derive(Clone)]
struct Server {
    /// As `s3://tests`.
    bucket: &'static str,
    address: String,
}

#[derive(Debug)]
struct Direct;

impl HttpConnector for Direct {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        #[expect(deprecated)]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Ok(HttpClient::new(reqwest::Client::builder().no_proxy().build().unwrap()))
    }
}

impl Server {
    fn minio() -> Self {
        Self { bucket: "s3://tests", address: std::env::var("DATASEMVER_TEST_MINIO").unwrap() }
    }

    fn both() -> [Self; 2] {
        [Self::minio(), Self { bucket: "az://tests", address: std::env::var("DATASEMVER_TEST_AZURITE").unwrap() }]
    }

    fn behind(&self, proxy: &Proxy) -> Self {
        Self { address: proxy.address.clone(), ..*self }
    }

    /// Returns the id of the version.
    fn put(&self, key: &str, content: impl Into<Vec<u8>>) -> Option<String> {
        let store: Box<dyn ObjectStore> = if self.bucket.starts_with("s3") {
            let builder =
                AmazonS3Builder::new().with_url(self.bucket).with_endpoint(format!("http://{}", self.address));
            let builder = builder.with_access_key_id("testkey").with_secret_access_key("testsecret");
            Box::new(builder.with_http_connector(Direct).build().unwrap())
        } else {
            let builder = MicrosoftAzureBuilder::new().with_url(self.bucket).with_account("account");
            let builder = builder.with_access_key(AZURE_KEY).with_endpoint(format!("http://{}/account", self.address));
            Box::new(builder.with_http_connector(Direct).build().unwrap())
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let key = object_store::path::Path::parse(key).unwrap();
        runtime.block_on(store.put(&key, content.into().into())).unwrap().version
    }

    fn put_folder(&self, prefix: &str, folder: &Path) {
        for file in walkdir::WalkDir::new(folder).into_iter().flatten().filter(|file| file.file_type().is_file()) {
            self.put(&format!("{prefix}/{}", file.relative_path().display()), std::fs::read(file.path()).unwrap());
        }
    }

    /// In the arguments, `~` stands for the bucket.
    fn command(&self, folder: &Folder, arguments: &str) -> Command {
        let mut command = folder.command(&arguments.replace('~', self.bucket));
        let azure = format!("AccountName=account;AccountKey={AZURE_KEY};BlobEndpoint=http://{}/account", self.address);
        command
            .env("AZURE_STORAGE_CONNECTION_STRING", azure)
            .env("AWS_ENDPOINT_URL", format!("http://{}", self.address));
        command.envs([("AWS_ACCESS_KEY_ID", "testkey"), ("AWS_SECRET_ACCESS_KEY", "testsecret")]);
        command
    }

    fn run(&self, folder: &Folder, arguments: &str) -> Run {
        Run::of(&mut self.command(folder, arguments))
    }
}

#[test]
#[ignore = "needs MinIO and Azurite"]
fn files_folders_patterns_profiles_and_sidecars_read_as_they_do_on_disk() {
    let folder = Folder::with_orders();
    for (name, rows) in [("y=1/a 1.csv", "1\n2"), ("y=1/b.csv", "3"), ("y=2%2F3/a 2.csv", "4"), ("_SUCCESS", "")] {
        folder.write(&format!("parts/{name}"), format!("n\n{rows}\n"));
    }
    folder.write("parts-old/a.csv", "other\n1\n");
    folder.write("v1.csv.version", "2.0.0");
    folder.run("profile v1.csv").ok();
    for server in Server::both() {
        server.put_folder("plain", &folder.path(""));
        for path in ["v1.csv", "parts", "parts/", "parts/y=1/*.csv", "parts/*/a*.csv", "parts/**/*.csv"] {
            assert_eq!(
                server.run(&folder, &format!("diff ~/plain/{path} {path} --json")).json()["identical"],
                true,
                "{path}"
            );
        }
        for old in ["v1.csv", "v1.profile.json"] {
            let report = server.run(&folder, &format!("diff ~/plain/{old} ~/plain/v2.csv --json")).json();
            assert_eq!(report["next_version"], "3.0.0", "{old}");
        }
        server.run(&folder, "diff ~/plain/part v1.csv").refused("no such object or folder");
        server.run(&folder, "diff ~-absent/v1.csv v1.csv").refused("404");
    }
}

#[test]
#[ignore = "needs MinIO and Azurite"]
fn a_target_may_be_a_folder_of_a_bucket() {
    let (folder, server) = (Folder::with_orders(), Server::minio());
    server.put("prod/v2.csv", folder.read("v1.csv"));
    let targets = "[targets]\nprod = 's3://tests/prod'\ntypo = 's3://tests/prd'\ndev = '.'\n";
    folder.write("datasemver.toml", format!("{targets}[datasets.a]\npath = 'v1.csv'\n[datasets.b]\npath = 'v2.csv'\n"));
    let report = server.run(&folder, "diff prod:dev --json").json();
    let mut bumps: Vec<_> = report["datasets"].as_array().unwrap().iter().map(|one| one["bump"].to_string()).collect();
    bumps.sort();
    assert_eq!(bumps, [r#""major""#, r#""minor""#]);
    assert_eq!(server.run(&folder, "diff typo:dev --select a").code, 2);
}

#[test]
#[ignore = "needs MinIO and Azurite"]
fn an_earlier_version_of_an_object_is_named_by_its_id() {
    let (folder, server) = (Folder::with_orders(), Server::minio());
    let first = server.put("versions/a.csv", folder.read("v1.csv")).unwrap();
    server.put("versions/a.csv", folder.read("v2.csv"));
    let report =
        server.run(&folder, &format!("diff ~/versions/a.csv?versionId={first} ~/versions/a.csv --json")).json();
    assert_eq!(report["classified"], folder.run("diff v1.csv v2.csv --json").json()["classified"]);
}

#[test]
#[ignore = "needs MinIO and Azurite"]
fn a_login_comes_from_a_profile_or_is_refused_without_showing_it() {
    let (folder, server) = (Folder::with_orders(), Server::minio());
    server.put("login/a.csv", folder.read("v1.csv"));
    folder.write("keys.json", r#"{"Version": 1, "AccessKeyId": "testkey", "SecretAccessKey": "testsecret"}"#);
    let profiles = "[profile keys]\naws_access_key_id=testkey\naws_secret_access_key=testsecret\n\
        [profile process]\ncredential_process = cat keys.json\n";
    for profile in ["keys", "process"] {
        let mut command = server.command(&folder, "diff ~/login/a.csv v1.csv");
        command.env_remove("AWS_ACCESS_KEY_ID").env_remove("AWS_SECRET_ACCESS_KEY").env("AWS_PROFILE", profile);
        Run::of(command.env("AWS_CONFIG_FILE", folder.write("config", profiles))).ok();
    }

    let [minio, azurite] = Server::both();
    for (server, name, value, cause) in [
        (&minio, "AWS_SECRET_ACCESS_KEY", "s3cr3t", "SignatureDoesNotMatch"),
        (&minio, "AWS_ACCESS_KEY_ID", "s3cr3t", "InvalidAccessKeyId"),
        (&azurite, "AZURE_STORAGE_KEY", "s3cr3tAA", "403"),
    ] {
        let message = Run::of(server.command(&folder, "diff ~/login/a.csv v1.csv").env(name, value)).refused(cause);
        assert!(!message.contains("s3cr3t") && !message.contains("testkey"), "{message}");
    }
}

#[test]
#[ignore = "needs MinIO and Azurite"]
fn a_public_bucket_that_cannot_be_listed_is_read_unsigned() {
    let (folder, server) = (Folder::with_orders(), Server { bucket: "s3://public", ..Server::minio() });
    server.put("a.csv", folder.read("v1.csv"));
    let proxy = Proxy::before(&server.address, |head| head.contains("authorization").then_some(Fault::Busy));
    let mut command = server.behind(&proxy).command(&folder, "diff ~/a.csv v1.csv --json");
    assert_eq!(Run::of(command.env("AWS_SKIP_SIGNATURE", "true")).json()["identical"], true);
}

#[test]
fn requests_are_signed_for_the_region_that_the_bucket_names() {
    let endpoint = stand_in(|request| match request.head.contains("/ap-south-1/s3/") {
        true => answer(404, ""),
        false => b"HTTP/1.1 301 X\r\nx-amz-bucket-region: ap-south-1\r\nConnection: close\r\n\r\n".into(),
    });
    let server = Server { bucket: "s3://far", address: endpoint.replace("http://", "") };
    server.run(&Folder::new(), "profile ~/a.csv").refused("404");
}

#[test]
#[ignore = "needs MinIO and Azurite"]
fn faults_are_retried_or_told_and_no_byte_comes_twice() {
    let folder = Folder::new();
    let size = write_large_csv(&folder);
    for server in Server::both() {
        server.put("faults/a.csv", folder.read("large.csv"));
        let run = |proxy: &Proxy| {
            let mut command = server.behind(proxy).command(&folder, "diff ~/faults/a.csv ~/faults/a.csv -k id --json");
            Run::of(command.env("DATASEMVER_NETWORK_TIMEOUT", "3"))
        };
        for fault in [Fault::Busy, Fault::Cut, Fault::Stall] {
            let proxy = Proxy::before(&server.address, at_first(1, "range: bytes", fault));
            assert_eq!(run(&proxy).json()["rows"]["equal"], Value::from(9000), "{fault:?}");
            assert_eq!(proxy.take_bytes(), size, "{fault:?}");
        }
        run(&Proxy::before(&server.address, at_first(99, "range: bytes", Fault::Cut))).refused("cut short");
        run(&Proxy::before(&server.address, at_first(99, "range: bytes", Fault::Busy))).refused("503");

        let (writer, other) = (server.clone(), folder.read("large.csv").replace('7', "8"));
        let replacing = Proxy::before(&server.address, move |head| {
            if head.contains("bytes=4096-") {
                writer.put("faults/a.csv", other.clone());
            }
            None
        });
        run(&replacing).refused("was replaced");
    }
}

#[test]
#[ignore = "needs MinIO, Azurite and deltalake"]
fn a_delta_table_reads_in_a_bucket_as_deltalake_reads_it() {
    let (folder, written) = (Folder::new(), std::env::var("DATASEMVER_TEST_DELTA").unwrap());
    for server in Server::both() {
        server.put_folder("lake", Path::new(&written));
        assert_reads_as_deltalake_does(|arguments| server.run(&folder, arguments), "~/lake/");
        server.run(&folder, "profile ~/lake/orders/*/*/*.parquet -o -").refused("files of a Delta table");

        let proxy = Proxy::before(&server.address, |_| None);
        let log = server.behind(&proxy).run(&folder, "log ~/lake/orders --json").json();
        assert_eq!(log["versions"].as_array().unwrap().len(), 5);
        let files = walkdir::WalkDir::new(format!("{written}/orders")).into_iter().flatten();
        let size: u64 =
            files.filter(|file| file.file_type().is_file()).map(|file| file.metadata().unwrap().len()).sum();
        assert!(proxy.take_bytes() as u64 <= size);
    }
}
