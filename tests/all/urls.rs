//! Files on web servers.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::faulty_proxy::{Fault, Proxy, at_first};
use crate::support::{Folder, Run, fixture};
use crate::web::{Request, answer, stand_in};
use crate::writers::{every_format, sample};

#[derive(Clone, Copy, PartialEq)]
enum Ranges {
    None,
    Tagged,
    /// Nothing tells which version a range is of.
    Untagged,
}

fn serve_file(root: &std::path::Path, ranges: Ranges, request: &Request) -> Vec<u8> {
    let name = request.path.rsplit('/').next().unwrap().split('?').next().unwrap().replace("%20", " ");
    let Ok(bytes) = std::fs::read(root.join(name)) else { return answer(404, "") };
    let range = request.head.lines().find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-'));
    let Some((first, last)) = range.filter(|_| ranges != Ranges::None) else { return answer(200, bytes) };
    if bytes.is_empty() {
        return answer(416, "");
    }
    let (first, last) = (first.parse::<usize>().unwrap(), last.parse::<usize>().unwrap().min(bytes.len() - 1));
    let tag =
        if ranges == Ranges::Tagged { format!("ETag: \"{}\"\r\n", crc32fast::hash(&bytes)) } else { String::new() };
    let head = format!(
        "HTTP/1.1 206 X\r\n{tag}Content-Range: bytes {first}-{last}/{}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        bytes.len(),
        last + 1 - first
    );
    [head.as_bytes(), &bytes[first..=last]].concat()
}

fn site(folder: &Folder, ranges: Ranges) -> String {
    let root = folder.path("");
    stand_in(move |request| serve_file(&root, ranges, request))
}

/// As `large.csv`. Returns its size.
pub fn write_large_csv(folder: &Folder) -> usize {
    let rows: String = (0..9000).map(|id| format!("{id},{}\n", id * 7919 % 1000)).collect();
    folder.write("large.csv", format!("id,amount\n{rows}")).metadata().unwrap().len() as usize
}

fn is_identical(run: Run) -> bool {
    run.json()["identical"] == true
}

#[test]
fn every_format_reads_as_it_does_on_disk_with_and_without_ranges() {
    let folder = Folder::new();
    write_large_csv(&folder);
    let files: Vec<PathBuf> =
        every_format(&folder, &sample()).iter().map(PathBuf::from).filter(|path| path.is_file()).collect();
    assert!(files.len() > 4);
    for ranges in [Ranges::None, Ranges::Tagged, Ranges::Untagged] {
        let site = site(&folder, ranges);
        for name in files.iter().map(|file| file.file_name().unwrap().to_str().unwrap()).chain(["large.csv"]) {
            assert!(is_identical(folder.run(&format!("diff {site}/{name} {name} --json"))), "{name}");
        }
    }
}

#[test]
fn the_published_version_is_read_from_beside_the_file() {
    let folder = Folder::with_orders();
    folder.write("a b.csv", folder.read("v1.csv"));
    folder.write("a b.csv.version", "3.1.0");
    let site = site(&folder, Ranges::Tagged);
    assert_eq!(folder.run(&format!("diff {site}/a%20b.csv v2.csv --json")).json()["next_version"], "4.0.0");

    folder.write("a b.csv.version", "<!doctype html><p>Our home page");
    assert_eq!(folder.run(&format!("diff {site}/a%20b.csv v2.csv --json")).json()["current_version"], "0.0.0");
    folder.run(&format!("diff {site}/a%20b.csv.version v2.csv")).refused("HTML");
    folder.write("empty.csv", "");
    folder.run(&format!("diff {site}/empty.csv v2.csv")).refused("the file is empty");
}

#[test]
fn redirects_and_proxies_are_followed_and_told_no_signature() {
    let folder = Folder::with_orders();
    let (root, closed) = (folder.path(""), "http://127.0.0.1:9");
    let files = stand_in(move |request| {
        if request.head.contains("s3cr3t") { answer(400, "") } else { serve_file(&root, Ranges::Tagged, request) }
    });
    let location = format!("{files}/v1.csv");
    let front =
        stand_in(move |_| format!("HTTP/1.1 302 X\r\nLocation: {location}\r\nConnection: close\r\n\r\n").into());
    assert!(is_identical(folder.run(&format!("diff {front}/export?token=s3cr3t v1.csv --json"))));

    let mut command = folder.command(&format!("diff {closed}/v1.csv v1.csv --json"));
    assert!(is_identical(Run::of(command.env("HTTP_PROXY", &files))));

    let circle = stand_in(|_| b"HTTP/1.1 302 X\r\nLocation: /again?s3cr3t\r\nConnection: close\r\n\r\n".into());
    assert!(!folder.run(&format!("diff {circle}/a.csv v1.csv")).refused("the redirects do not end").contains("s3cr3t"));
}

#[test]
fn no_login_or_signature_is_shown_or_stored() {
    let folder = Folder::with_orders();
    let site = site(&folder, Ranges::Tagged).replace("//", "//me:s3cr3t@");
    let url = |name: &str| format!("{site}/{name}?signature=s3cr3t");
    let mut all = folder.run(&format!("profile {}", url("absent.csv"))).refused("404");
    for format in ["text", "json", "markdown", "html", "junit"] {
        let run = folder.run(&format!("diff {} {} --format {format} --fail-on major", url("v1.csv"), url("v2.csv")));
        assert_eq!(run.code, 1);
        all += &(run.out + &run.err);
    }
    all += &folder.run(&format!("profile {}", url("v1.csv"))).ok();
    all += &folder.read("v1.profile.json");
    all += &folder.run(&format!("log {}", url("v1.csv"))).refused("none is expected here");
    assert!(!all.contains("s3cr3t"), "{all}");
}

#[test]
fn a_transient_fault_is_retried_from_where_it_struck_and_a_lasting_one_is_no_verdict() {
    let folder = Folder::new();
    let size = write_large_csv(&folder);
    let site = site(&folder, Ranges::Tagged);
    let run = |proxy: &Proxy| {
        let mut command = folder.command(&format!("diff http://{}/large.csv?a large.csv -k id --json", proxy.address));
        Run::of(command.env("DATASEMVER_NETWORK_TIMEOUT", "2"))
    };
    for fault in [Fault::Busy, Fault::Cut, Fault::Stall] {
        let proxy = Proxy::before(&site, at_first(1, "bytes=16384-", fault));
        assert!(is_identical(run(&proxy)), "{fault:?}");
        assert_eq!(proxy.take_bytes(), size, "{fault:?}");
    }
    let without_ranges = self::site(&folder, Ranges::None);
    std::thread::scope(|scope| {
        scope.spawn(|| run(&Proxy::before(&site, |_| Some(Fault::Busy))).refused("503 Service Unavailable, 6 times"));
        scope
            .spawn(|| run(&Proxy::before(&without_ranges, |_| Some(Fault::Cut))).refused("the download was cut short"));
    });
}

#[test]
fn a_file_that_is_replaced_meanwhile_is_no_verdict() {
    let folder = Folder::new();
    write_large_csv(&folder);
    let (path, other) = (folder.path("large.csv"), folder.read("large.csv").replace('7', "8"));
    let requests = AtomicUsize::new(0);
    let proxy = Proxy::before(&site(&folder, Ranges::Tagged), move |_| {
        if requests.fetch_add(1, Ordering::Relaxed) == 1 {
            std::fs::write(&path, &other).unwrap();
        }
        None
    });
    folder.run(&format!("profile http://{}/large.csv?a -o -", proxy.address)).refused("was replaced");
}

#[test]
fn of_parquet_only_what_is_needed_is_fetched() {
    let folder = Folder::new();
    let size =
        folder.write("a.parquet", std::fs::read(fixture("typed/groups.parquet")).unwrap()).metadata().unwrap().len();
    let proxy = Proxy::before(&site(&folder, Ranges::Tagged), |_| None);
    let share_moved = |options: &str| {
        let url = format!("http://{}/a.parquet?a", proxy.address);
        assert_eq!(
            folder.run(&format!("diff {url} a.parquet --json {options}")).json()["bump"],
            serde_json::Value::Null
        );
        proxy.take_bytes() as f64 / size as f64
    };
    assert_eq!(share_moved("-k id"), 1.0);
    assert!(share_moved("--schema-only") < 0.4);
    assert!(share_moved("--columns id") < 0.5);
    assert!(share_moved("--where id<100") < 0.5);
}

#[test]
#[ignore = "needs the certificates of .ci/databases"]
fn https_trusts_the_authorities_of_the_system_and_never_steps_down() {
    let file = |name: &str| std::env::var(format!("DATASEMVER_TEST_{name}")).unwrap();
    #[expect(deprecated)]
    let provider = rustls::crypto::ring::default_provider();
    let chain = vec![CertificateDer::from_pem_file(file("SERVER_CERTIFICATE")).unwrap()];
    let config =
        rustls::ServerConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions().unwrap();
    let key = PrivateKeyDer::from_pem_file(file("SERVER_KEY")).unwrap();
    let config = Arc::new(config.with_no_client_auth().with_single_cert(chain, key).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let site = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream = rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), socket);
            let mut request = [0; 1024];
            let reply = match stream.read(&mut request) {
                Ok(_) if request.starts_with(b"GET /data ") => answer(200, "n\n1\n"),
                Ok(_) => b"HTTP/1.1 302 X\r\nLocation: http://127.0.0.1:9/\r\nContent-Length: 0\r\n\r\n".into(),
                Err(_) => continue,
            };
            let _ = stream.write_all(&reply);
        }
    });

    let folder = Folder::new();
    let run = |path: &str, authority: &str| {
        Run::of(folder.command(&format!("profile {site}/{path} -o -")).env("SSL_CERT_FILE", file(authority)))
    };
    assert_eq!(run("data", "AUTHORITY").json()["dataset"]["row_count"], 1);
    run("data", "OTHER_AUTHORITY").refused("invalid peer certificate");
    run("moved", "AUTHORITY").refused("from HTTPS to plain HTTP");
}

#[test]
fn a_range_or_a_page_that_passes_for_the_file_is_not_taken_for_it() {
    let folder = Folder::new();
    write_large_csv(&folder);
    let root = folder.path("");
    let site = stand_in(move |request| {
        let mut answer = serve_file(&root, Ranges::Tagged, request);
        if answer.starts_with(b"HTTP/1.1 206") {
            answer["HTTP/1.1 20".len()] = b'0';
        }
        answer
    });
    assert!(is_identical(folder.run(&format!("diff {site}/large.csv large.csv --json"))));

    let site = stand_in(|_| answer(200, "<script>location='/login'</script>"));
    folder.run(&format!("diff {site}/a.csv {site}/b.csv")).refused("not the data");
}

#[test]
fn no_output_goes_to_an_address() {
    let folder = Folder::with_orders();
    for command in ["profile v1.csv -o", "diff v1.csv v2.csv -o", "diff v1.csv v2.csv -k order_id --rows-output"] {
        folder.run(&format!("{command} s3://bucket/a.csv")).refused("nothing is written to a server");
    }
    assert!(!folder.path("s3:").exists());
}
