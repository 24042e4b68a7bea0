from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("audits", "0005_history_and_identities")]

    operations = [
        migrations.AddField(model_name="run", name="cause_counts", field=models.TextField(null=True)),
        migrations.AddField(model_name="run", name="names_databases", field=models.BooleanField(null=True)),
    ]
