//! `datasemver serve`: opens the port, and warns if others can reach it.

use std::net::{IpAddr, TcpListener};
use std::path::PathBuf;

use clap::Args;

use super::console;
use crate::error::{Error, ErrorKind, Result};
use crate::serve::{Settings, serve};
use crate::{Options, UpdateKind};

#[derive(Args)]
pub(super) struct Arguments {
    /// The port; 0 takes a free one
    #[arg(long, default_value_t = 8000)]
    port: u16,
    /// The address to listen on. There is no login, so think twice before you change it
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: IpAddr,
    /// Answer to this host name too, as behind a proxy
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// The folder with versions named like sales_v1.2.csv
    #[arg(
        long,
        value_name = "DIR",
        env = "DATASEMVER_DATASETS_DIR",
        hide_env_values = true,
        default_value = "datasets"
    )]
    datasets_dir: PathBuf,
    /// The size limit of each uploaded file
    #[arg(long, value_name = "MB", env = "DATASEMVER_MAX_UPLOAD_MB", hide_env_values = true, default_value_t = 25.0)]
    max_upload_mb: f64,
    /// How each version was made from the one before, unless a request says [default: as the rows show]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    update: Option<UpdateKind>,
    #[command(flatten)]
    reading: super::arguments::Reading,
}

pub(super) fn run(arguments: Arguments) -> Result<()> {
    let Arguments { port, host, allow_host: hosts, datasets_dir: folder, max_upload_mb, update, reading } = arguments;
    if !(max_upload_mb.is_finite() && max_upload_mb > 0.0) {
        return Err(Error::usage("the limit must be above 0")
            .of("--max-upload-mb")
            .advise("give it in megabytes, such as 25"));
    }
    let settings = Settings { folder, max_upload_mb, hosts, options: Options { update, ..reading.options()? } };
    let listener = TcpListener::bind((host, port)).map_err(|error| {
        Error::new(ErrorKind::Io, format_args!("cannot listen on port {port} of {host} ({error})"))
            .advise("choose another with --port, or any free one with --port 0")
    })?;
    if !host.is_loopback() {
        console::complain(
            "warning",
            "there is no login and no TLS: whoever reaches this address can upload files and read the folder's data",
            None,
        );
    }
    console::tell(&format!("The dashboard is at http://{}/ until you press Ctrl-C.", listener.local_addr()?));
    serve(listener, settings)
}
